"""The outbox: the messages that the bot has yet to send, edit or delete."""

from collections.abc import Mapping

from bot.domain.community import Post
from bot.store.base import TableStore
from bot.store.gallery import fold

_DUE = """posts LEFT JOIN shares USING (run_id)
WHERE (message_id IS NULL OR shown_stars != stars OR (run_id IS NULL AND report_id IS NULL))"""


class PostStore(TableStore):
    """A post names no member. It outlives an erased share or report until its message is deleted."""

    tables = ("posts",)
    erase_member = ()
    erase_guild = ("DELETE FROM posts WHERE guild_id = :id",)

    async def export_member(self, user_id: int) -> Mapping[str, object]:
        return {}

    async def guilds_due(self) -> list[int | None]:
        return await self._database.read.column(f"SELECT DISTINCT posts.guild_id FROM {_DUE}")

    async def due(self, guild_id: int | None) -> list[Post]:
        """List a server's posts that are to be sent, edited or deleted."""
        rows = await self._database.read.run(
            f"""SELECT id, channel_id, run_id, report_id, message_id, attempted_at
            FROM {_DUE} AND posts.guild_id IS ? ORDER BY id""",
            (guild_id,),
        )
        return [Post(**row) for row in rows]

    async def redirect(self, guild_id: int, gallery_channel_id: int | None, reports_channel_id: int | None) -> None:
        """Point unsent posts at the channels that are now set, and drop those that have none."""
        async with self._database.transaction() as queries:
            for subject, channel_id in (("run_id", gallery_channel_id), ("report_id", reports_channel_id)):
                change = "UPDATE posts SET channel_id = :channel" if channel_id else "DELETE FROM posts"
                await queries.run(
                    f"{change} WHERE guild_id = :guild AND {subject} NOTNULL AND attempted_at IS NULL",
                    {"guild": guild_id, "channel": channel_id},
                )

    async def redraw(self, guild_id: int, containing: str = "") -> None:
        """Make a server's gallery posts due for an edit: all of them, or those that contain a text."""
        await self._database.write(
            """UPDATE posts SET shown_stars = -1
            WHERE run_id IN (SELECT run_id FROM shares WHERE guild_id = ? AND instr(folded, ?))""",
            (guild_id, fold(containing)),
        )

    async def mark_attempted(self, post: Post, moment: int) -> bool:
        """Record that a send begins. Return False if the post was redirected meanwhile."""
        return bool(
            await self._database.write(
                "UPDATE posts SET attempted_at = ? WHERE id = ? AND channel_id = ? RETURNING 1",
                (moment, post.id, post.channel_id),
            )
        )

    async def mark_shown(self, post_id: int, message_id: int, stars: int) -> None:
        await self._database.write(
            "UPDATE posts SET message_id = ?, shown_stars = ? WHERE id = ?", (message_id, stars, post_id)
        )

    async def forget(self, post_id: int) -> None:
        await self._database.write("DELETE FROM posts WHERE id = ?", (post_id,))

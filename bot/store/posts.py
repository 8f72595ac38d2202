"""The outbox: the messages that the bot has yet to send, edit or delete."""

import json
from collections.abc import Collection, Mapping

from bot.domain.community import Post
from bot.store.base import TableStore
from bot.store.gallery import fold

_COLUMNS = "id, posts.guild_id, channel_id, run_id, report_id, note, message_id, attempted_at, abandoned"
_DUE = """posts LEFT JOIN shares USING (run_id) WHERE NOT abandoned
AND (message_id IS NULL OR shown_stars != stars OR (run_id IS NULL AND report_id IS NULL AND note IS NULL))"""
_FOR_MODERATORS = "(report_id NOTNULL OR note NOTNULL)"
_AMONG = "IN (SELECT value FROM json_each(?))"


class PostStore(TableStore):
    """A post outlives what it shows, even an erasure, until its message is gone."""

    tables = ("posts",)
    erase_member = ()
    erase_guild = ("DELETE FROM posts WHERE guild_id = :id",)

    async def export_member(self, user_id: int) -> Mapping[str, object]:
        return {}

    async def guilds_due(self) -> list[int | None]:
        return await self._database.read.column(f"SELECT DISTINCT posts.guild_id FROM {_DUE}")

    async def due(self, guild_id: int | None) -> list[Post]:
        """List a server's posts that are to be sent, edited or deleted."""
        return await self._select(f"{_DUE} AND posts.guild_id IS ?", guild_id)

    async def if_due(self, post_id: int) -> Post | None:
        return next(iter(await self._select(f"{_DUE} AND id = ?", post_id)), None)

    async def existing(self, post_ids: Collection[int]) -> list[Post]:
        return await self._select(f"posts WHERE id {_AMONG}", json.dumps(list(post_ids)))

    async def shown_as(self, message_ids: Collection[int]) -> list[Post]:
        return await self._select(f"posts WHERE message_id {_AMONG}", json.dumps(list(message_ids)))

    async def add_note(self, guild_id: int, channel_id: int, note: str) -> None:
        await self._database.write(
            "INSERT INTO posts (guild_id, channel_id, note) VALUES (?, ?, ?)", (guild_id, channel_id, note)
        )

    async def moderators_channels(self) -> list[int]:
        """List the channels that hold posts for moderators' eyes."""
        return await self._database.read.column(f"SELECT DISTINCT channel_id FROM posts WHERE {_FOR_MODERATORS}")

    async def orphan_moderators_posts(self, channel_id: int) -> None:
        await self._database.write(
            f"UPDATE posts SET report_id = NULL, note = NULL WHERE channel_id = ? AND {_FOR_MODERATORS}", (channel_id,)
        )

    async def orphan(self, post_id: int) -> None:
        await self._database.write(
            "UPDATE posts SET run_id = NULL, report_id = NULL, note = NULL WHERE id = ?", (post_id,)
        )

    async def abandon(self, channel_id: int) -> None:
        """Stop trying to delete messages in a channel that the bot cannot reach."""
        await self._database.write(
            """UPDATE posts SET abandoned = 1
            WHERE channel_id = ? AND run_id IS NULL AND report_id IS NULL AND note IS NULL""",
            (channel_id,),
        )

    async def abandon_one(self, post_id: int) -> None:
        await self._database.write("UPDATE posts SET abandoned = 1 WHERE id = ?", (post_id,))

    async def forget_abandoned(self) -> None:
        await self._database.write("DELETE FROM posts WHERE abandoned")

    async def redirect(self, guild_id: int, gallery_channel_id: int | None, reports_channel_id: int | None) -> None:
        """Point unsent posts at the channels that are now set, and drop those that have none."""
        async with self._database.transaction() as queries:
            for kind, channel_id in (("run_id NOTNULL", gallery_channel_id), (_FOR_MODERATORS, reports_channel_id)):
                change = "UPDATE posts SET channel_id = :channel" if channel_id else "DELETE FROM posts"
                await queries.run(
                    f"{change} WHERE guild_id = :guild AND {kind} AND attempted_at IS NULL",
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
            "UPDATE posts SET message_id = ?, shown_stars = ?, note = iif(note IS NULL, NULL, '') WHERE id = ?",
            (message_id, stars, post_id),
        )

    async def forget(self, post_id: int) -> None:
        await self._database.write("DELETE FROM posts WHERE id = ?", (post_id,))

    async def _select(self, source: str, value: object) -> list[Post]:
        rows = await self._database.read.run(f"SELECT {_COLUMNS} FROM {source} ORDER BY id", (value,))
        return [Post(**row) for row in rows]

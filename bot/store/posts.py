"""The outbox: where Discord's channels differ from what the database says they should hold."""

from bot.store.database import Database
from bot.types import Post

_DUE = """posts LEFT JOIN shares USING (run_id)
WHERE (message_id IS NULL OR shown_stars != stars OR (run_id IS NULL AND report_id IS NULL))"""


class Posts:
    def __init__(self, database: Database) -> None:
        self._database = database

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

    async def mark_attempted(self, post_id: int, moment: int) -> None:
        await self._database.write("UPDATE posts SET attempted_at = ? WHERE id = ?", (moment, post_id))

    async def mark_shown(self, post_id: int, message_id: int, stars: int) -> None:
        await self._database.write(
            "UPDATE posts SET message_id = ?, shown_stars = ? WHERE id = ?", (message_id, stars, post_id)
        )

    async def forget(self, post_id: int) -> None:
        await self._database.write("DELETE FROM posts WHERE id = ?", (post_id,))

"""Deleting, so that the bytes leave the file too."""

from bot.store.database import Database

_SCRUB_DUE = "scrub due"


class Erasure:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def run(self, run_id: int) -> None:
        """Delete a run, and have its public message taken down along with its posts."""
        async with self._database.transaction() as queries:
            await queries.run(
                """INSERT INTO posts (guild_id, channel_id, message_id)
                SELECT guild_id, channel_id, message_id FROM runs
                WHERE id = ? AND NOT private AND message_id NOTNULL""",
                (run_id,),
            )
            await queries.run("DELETE FROM runs WHERE id = ?", (run_id,))
        await self.empty_log()

    async def member(self, user_id: int) -> None:
        await self._erase(
            user_id,
            ("runs", "author_id"),
            ("stars", "user_id"),
            ("reports", "reporter_id"),
            ("explorations", "owner_id"),
        )

    async def guild(self, guild_id: int) -> None:
        tables = ("posts", "reports", "runs", "explorations")
        await self._erase(guild_id, *((table, "guild_id") for table in tables), ("guilds", "id"))

    async def scrub(self) -> None:
        """Rewrite the file if an erasure asked for it.

        `secure_delete` blanks a deleted row, but not the copies that SQLite left behind when it moved the row
        between pages.
        """
        due = await self._database.recall(_SCRUB_DUE)
        if due:
            await self._database.write("VACUUM")
            await self._database.write("DELETE FROM meta WHERE key = ? AND value = ?", (_SCRUB_DUE, due))

    async def empty_log(self) -> bool:
        """Truncate the write-ahead log, which keeps old pages. Return False if a reader prevented it."""
        (row,) = await self._database.write("PRAGMA wal_checkpoint(TRUNCATE)")
        return not row["busy"]

    async def _erase(self, owner_id: int, *places: tuple[str, str]) -> None:
        async with self._database.transaction() as queries:
            deleted = [
                await queries.run(f"DELETE FROM {table} WHERE {column} = ? RETURNING 1", (owner_id,))
                for table, column in places
            ]
            if any(deleted):
                # Stored with the deletion, so that a crash cannot skip the scrub.
                await queries.run(
                    "INSERT INTO meta VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1", (_SCRUB_DUE,)
                )

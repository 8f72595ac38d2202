"""Deleting, so that the bytes leave the file too."""

from collections.abc import Sequence

from bot.store.base import TableStore
from bot.store.database import Database

_SCRUB_DUE = "scrub due"


class Erasure:
    """Runs each store's own erasing statements in one transaction, and then clears the file."""

    def __init__(self, database: Database, stores: Sequence[TableStore]) -> None:
        self._database = database
        self._stores = stores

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
        await self._erase(user_id, [statement for store in self._stores for statement in store.erase_member])

    async def guild(self, guild_id: int) -> None:
        await self._erase(guild_id, [statement for store in self._stores for statement in store.erase_guild])

    async def scrub(self) -> None:
        """Rewrite the file if an erasure asked for it.

        `secure_delete` blanks a deleted row, but not the copies that SQLite left behind when it moved the row
        between pages.
        """
        due = await self._database.read.value("SELECT value FROM meta WHERE key = ?", (_SCRUB_DUE,))
        if due:
            await self._database.write("VACUUM")
            await self._database.write("DELETE FROM meta WHERE key = ? AND value = ?", (_SCRUB_DUE, due))

    async def empty_log(self) -> bool:
        """Truncate the write-ahead log, which keeps old pages. Return False if a reader prevented it."""
        (row,) = await self._database.write("PRAGMA wal_checkpoint(TRUNCATE)")
        return not row["busy"]

    async def _erase(self, owner_id: int, statements: list[str]) -> None:
        async with self._database.transaction() as queries:
            deleted = [await queries.run(f"{statement} RETURNING 1", {"id": owner_id}) for statement in statements]
            if any(deleted):
                # Stored with the deletion, so that a crash cannot skip the scrub.
                await queries.run(
                    "INSERT INTO meta VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1", (_SCRUB_DUE,)
                )

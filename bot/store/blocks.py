"""Who is blocked where. A `guild_id` of None means by the operator."""

from collections.abc import Mapping

from bot.domain.exports import iso_time, snowflake
from bot.domain.moderation import Block
from bot.store.base import TableStore


class BlockStore(TableStore):
    """A block outlives its member's erasure, or erasing would lift it."""

    tables = ("blocks",)
    erase_member = ()
    erase_guild = ("DELETE FROM blocks WHERE guild_id = :id",)

    async def export_member(self, user_id: int) -> Mapping[str, object]:
        rows = await self._database.read.run("SELECT guild_id, created_at FROM blocks WHERE user_id = ?", (user_id,))
        return {"blocks": [{"server_id": snowflake(guild or None), "since": iso_time(since)} for guild, since in rows]}

    async def add(self, guild_id: int | None, user_id: int, name: str) -> None:
        await self._database.write(
            "INSERT OR IGNORE INTO blocks (guild_id, user_id, name) VALUES (?, ?, ?)", (guild_id or 0, user_id, name)
        )

    async def lift(self, guild_id: int | None, user_id: int) -> bool:
        statement = "DELETE FROM blocks WHERE guild_id = ? AND user_id = ? RETURNING 1"
        return bool(await self._database.write(statement, (guild_id or 0, user_id)))

    async def newest_first(self, guild_id: int | None, limit: int = -1, offset: int = 0) -> list[Block]:
        rows = await self._database.read.run(
            "SELECT user_id, name, created_at FROM blocks WHERE guild_id = ? ORDER BY 3 DESC, 1 LIMIT ? OFFSET ?",
            (guild_id or 0, limit, offset),
        )
        return [Block(*row) for row in rows]

    async def by_operator(self, user_id: int) -> bool:
        return bool(
            await self._database.read.run("SELECT 1 FROM blocks WHERE guild_id = 0 AND user_id = ?", (user_id,))
        )

    async def in_servers(self) -> set[tuple[int | None, int]]:
        rows = await self._database.read.run("SELECT guild_id, user_id FROM blocks WHERE guild_id != 0")
        return {(guild_id, user_id) for guild_id, user_id in rows}

"""The replies that show a job's progress just now."""

from collections.abc import Mapping
from dataclasses import astuple

from bot.domain.runs import ProgressMessage
from bot.store.base import TableStore


class ProgressStore(TableStore):
    """A row names no member, and lasts only as long as its job."""

    tables = ("progress_messages",)
    erase_member = ()
    erase_guild = ("DELETE FROM progress_messages WHERE guild_id = :id",)

    async def export_member(self, user_id: int) -> Mapping[str, object]:
        return {}

    async def add(self, message: ProgressMessage) -> None:
        await self._database.write("INSERT OR REPLACE INTO progress_messages VALUES (?, ?, ?, ?, ?)", astuple(message))

    async def remove(self, message_id: int) -> None:
        await self._database.write("DELETE FROM progress_messages WHERE message_id = ?", (message_id,))

    async def all(self) -> list[ProgressMessage]:
        return [ProgressMessage(**row) for row in await self._database.read.run("SELECT * FROM progress_messages")]

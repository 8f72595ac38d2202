"""The bot's notes to itself, by key."""

from bot.store.base import ImpersonalStore
from bot.store.database import SCRUB_DUE


class MetaStore(ImpersonalStore):
    """Small values that must outlast a restart."""

    tables = ("meta",)

    async def get(self, key: str) -> str | None:
        value: str | None = await self._database.read.value("SELECT value FROM meta WHERE key = ?", (key,))
        return value

    async def scrub_due_since(self) -> int | None:
        """Return the time of the first deletion since the file was last rewritten."""
        since = await self.get(SCRUB_DUE)
        return None if since is None else int(since)

    async def set(self, key: str, value: str) -> None:
        await self._database.write(
            "INSERT INTO meta VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value", (key, value)
        )

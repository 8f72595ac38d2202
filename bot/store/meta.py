"""The bot's notes to itself, by key."""

from bot.store.base import ImpersonalStore


class MetaStore(ImpersonalStore):
    """Small values that must outlast a restart."""

    tables = ("meta",)

    async def get(self, key: str) -> str | None:
        value: str | None = await self._database.read.value("SELECT value FROM meta WHERE key = ?", (key,))
        return value

    async def set(self, key: str, value: str) -> None:
        await self._database.write(
            "INSERT INTO meta VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value", (key, value)
        )

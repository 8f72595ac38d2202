"""The servers that the bot is or was in, and their settings."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any

from bot.domain.guilds import GuildSettings
from bot.store.base import TableStore


class GuildStore(TableStore):
    """A server's row names no member."""

    tables = ("guilds",)
    erase_member = ()
    erase_guild = ("DELETE FROM guilds WHERE id = :id",)

    async def export_member(self, user_id: int) -> Mapping[str, object]:
        return {}

    async def all_settings(self) -> dict[int, GuildSettings]:
        settings = {}
        for guild_id, text in await self._database.read.run("SELECT id, settings FROM guilds WHERE settings != '{}'"):
            stored = json.loads(text).items()
            fields: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in stored}
            settings[guild_id] = GuildSettings(**fields)
        return settings

    async def save_settings(self, guild_id: int, settings: GuildSettings) -> None:
        await self._database.write(
            "INSERT INTO guilds (id, settings) VALUES (?, ?) ON CONFLICT DO UPDATE SET settings = excluded.settings",
            (guild_id, json.dumps(asdict(settings))),
        )

    async def present(self) -> set[int]:
        return set(await self._database.read.column("SELECT id FROM guilds WHERE removed_at IS NULL"))

    async def mark_present(self, guild_ids: Collection[int]) -> None:
        await self._database.write(
            """INSERT INTO guilds (id) SELECT value FROM json_each(?) WHERE true
            ON CONFLICT DO UPDATE SET removed_at = NULL WHERE removed_at NOTNULL""",
            (json.dumps(list(guild_ids)),),
        )

    async def mark_removed(self, guild_id: int) -> None:
        await self._database.write(
            "UPDATE guilds SET removed_at = unixepoch() WHERE removed_at IS NULL AND id = ?", (guild_id,)
        )

    async def removed_before(self, moment: int) -> list[int]:
        return await self._database.read.column("SELECT id FROM guilds WHERE removed_at < ?", (moment,))

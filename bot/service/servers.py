"""Servers: their settings, and whether the bot is still in them."""

import asyncio
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from bot.store import Store
from bot.types import Settings


class Servers:
    """Settings are held in memory, because limits are checked before an interaction is acknowledged."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._settings: dict[int, Settings] = {}
        self._changing = asyncio.Lock()

    async def load(self) -> None:
        self._settings = await self._store.guilds.all_settings()

    def settings(self, guild_id: int | None) -> Settings:
        return self._settings.get(guild_id or 0) or Settings()

    async def change(self, guild_id: int, **changes: Any) -> None:  # noqa: ANN401
        """Change settings, and make due the posts that the change affects."""
        async with self._changing:
            old, posts = self.settings(guild_id), self._store.posts
            new = replace(old, **changes)
            await self._store.guilds.save_settings(guild_id, new)
            self._settings[guild_id] = new
            await posts.redirect(guild_id, new.gallery_channel_id, new.reports_channel_id)
            for word in set(new.masked_words) ^ set(old.masked_words):
                await posts.redraw(guild_id, word)
            if old.unmask_age_restricted and not new.unmask_age_restricted:
                await posts.redraw(guild_id)

    async def forget_channel(self, guild_id: int, channel_id: int) -> None:
        """Stop posting to a channel that was deleted."""
        for name in ("gallery_channel_id", "reports_channel_id"):
            if getattr(self.settings(guild_id), name) == channel_id:
                await self.change(guild_id, **{name: None})

    async def take_roll(self, guild_ids: Collection[int]) -> None:
        """Record that the bot is in these servers and no others, whatever happened while it was offline."""
        await self._store.guilds.mark_removed(await self._store.guilds.present() - set(guild_ids))
        await self._store.guilds.mark_present(guild_ids)

    async def joined(self, guild_id: int) -> None:
        await self._store.guilds.mark_present([guild_id])

    async def left(self, guild_id: int) -> None:
        await self._store.guilds.mark_removed([guild_id])

    async def erase_removed_before(self, moment: int) -> None:
        for guild_id in await self._store.guilds.removed_before(moment):
            await self._store.erasure.guild(guild_id)
            self._settings.pop(guild_id, None)

"""Servers: their settings, and whether the bot is still in them."""

import asyncio
import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from antilang.errors import UserError
from antilang.settings import Limits
from bot.domain.guilds import KEPT_DAYS_AFTER_REMOVAL, MASKED_WORD_LENGTHS, MAX_MASKED_WORDS, GuildSettings
from bot.safety.masking import Mask, bare_word
from bot.store import Store

log = logging.getLogger(__name__)

_APPLICATION = "application id"


class GuildService:
    """Settings are held in memory, because limits are checked before an interaction is acknowledged."""

    def __init__(self, store: Store, limits: Limits) -> None:
        self._store = store
        self._limits = limits
        self._settings: dict[int, GuildSettings] = {}
        self._changing = asyncio.Lock()

    async def load(self) -> None:
        self._settings = await self._store.guilds.all_settings()

    def settings(self, guild_id: int | None) -> GuildSettings:
        return self._settings.get(guild_id or 0) or GuildSettings()

    def token_cap(self, guild_id: int | None) -> int:
        limit = self._limits.new_tokens
        return min(limit, self.settings(guild_id).max_new_tokens or limit)

    def mask(self, guild_id: int | None, *, age_restricted: bool) -> Mask:
        settings = self.settings(guild_id)
        enabled = not (age_restricted and settings.unmask_age_restricted)
        return Mask(settings.masked_words, settings.allowed_words, enabled)

    async def mask_words(self, guild_id: int, words: Sequence[str]) -> None:
        """Hide words: stop allowing those that were allowed, and put the others on the server's own list."""
        old = self.settings(guild_id)
        new = [word for word in words if word not in old.allowed_words]
        kept = [word for word in old.masked_words if bare_word(word) not in map(bare_word, new)]
        allowed = tuple(word for word in old.allowed_words if word not in words)
        await self.change(guild_id, masked_words=tuple(dict.fromkeys([*kept, *new])), allowed_words=allowed)

    async def unmask_words(self, guild_id: int, words: Sequence[str]) -> None:
        """Show words: take them off the server's own list, and allow those that are on the built-in one."""
        old, words = self.settings(guild_id), [*map(bare_word, words)]
        built_in = await asyncio.to_thread(lambda: [word for word in words if Mask()(word) != word])
        if not set(words) <= {*built_in, *map(bare_word, old.masked_words)}:
            raise UserError("Not all of those words are masked here, so nothing was changed.")
        masked = tuple(word for word in old.masked_words if bare_word(word) not in words)
        allowed = tuple(dict.fromkeys([*old.allowed_words, *built_in]))
        await self.change(guild_id, masked_words=masked, allowed_words=allowed)

    def _check(self, **changes: Any) -> None:  # noqa: ANN401
        asked = GuildSettings(**changes)
        if (asked.max_new_tokens or 0) > (limit := self._limits.new_tokens):
            raise UserError(f"The cap can only be lower than the bot's own limit of {limit:,}.")
        words = [*asked.masked_words, *asked.allowed_words]
        if len(words) > MAX_MASKED_WORDS or any(len(bare_word(word)) not in MASKED_WORD_LENGTHS for word in words):
            raise UserError(
                f"A server can mask or allow {MAX_MASKED_WORDS} words of 2 to 30 characters, separated by commas."
            )

    async def change(self, guild_id: int, **changes: Any) -> None:  # noqa: ANN401
        """Change settings, and queue an edit of each post that the change affects."""
        self._check(**changes)
        async with self._changing:
            old, posts = self.settings(guild_id), self._store.posts
            new = replace(old, **changes)
            await self._store.guilds.save_settings(guild_id, new)
            self._settings[guild_id] = new
            await posts.redirect(guild_id, new.gallery_channel_id, new.reports_channel_id)
            for word in {*new.masked_words} ^ {*old.masked_words} | {*new.allowed_words} ^ {*old.allowed_words}:
                await posts.redraw(guild_id, bare_word(word))
            if old.unmask_age_restricted and not new.unmask_age_restricted:
                await posts.redraw(guild_id)

    async def forget_channel(self, guild_id: int, channel_id: int) -> None:
        """Stop posting to a channel that was deleted."""
        for name in ("gallery_channel_id", "reports_channel_id"):
            if getattr(self.settings(guild_id), name) == channel_id:
                await self.change(guild_id, **{name: None})

    async def claim_for(self, application_id: int) -> None:
        """Tie the database to the first application that uses it, and refuse any other.

        Another bot is in other servers, so it would take all of this one's for removed, and erase them.
        """
        owner = await self._store.meta.get(_APPLICATION)
        if owner is None:
            await self.move_to(application_id)
        elif owner != str(application_id):
            raise UserError(
                f"This data folder belongs to the Discord application {owner}, but the token is for {application_id}. "
                "Use that application's token, or another folder. "
                f"To hand the data over: antilang move {application_id}"
            )

    async def move_to(self, application_id: int) -> None:
        await self._store.meta.set(_APPLICATION, str(application_id))

    async def reconcile_guilds(self, guild_ids: Collection[int]) -> None:
        """Record that the bot is in these servers and no others, whatever happened while it was offline."""
        for guild_id in await self._store.guilds.present() - set(guild_ids):
            await self.left(guild_id)
        await self._store.guilds.mark_present(guild_ids)

    async def joined(self, guild_id: int) -> None:
        await self._store.guilds.mark_present([guild_id])

    async def left(self, guild_id: int) -> None:
        await self._store.guilds.mark_removed(guild_id)
        log.info("No longer in server %d. Its data will be erased in %d days.", guild_id, KEPT_DAYS_AFTER_REMOVAL)

    async def erase_removed_before(self, moment: int) -> None:
        for guild_id in await self._store.guilds.removed_before(moment):
            await self._store.erasure.guild(guild_id)
            self._settings.pop(guild_id, None)
            log.info("Erased the data of server %d", guild_id)

"""Whether a reply may be public."""

from collections.abc import Sequence
from enum import Enum, auto

from bot.domain.viewer import Viewer
from bot.errors import StorageError
from bot.service.guilds import GuildService
from bot.service.rates import Rate
from bot.service.screen import Screen, Verdict
from bot.store import Store


class KeptPrivate(Enum):
    """Why a reply that was asked for in public goes to its author alone."""

    MAY_NOT_POST = auto()
    CHANNEL_IS_BUSY = auto()
    SERVER_ALLOWS_NONE = auto()
    FLAGGED = auto()
    UNCHECKED = auto()
    OWN_COPY = auto()
    NOT_STORED = auto()
    """Nobody could report, remove or delete it."""


_VERDICTS = {Verdict.PASSED: None, Verdict.FLAGGED: KeptPrivate.FLAGGED, Verdict.UNCHECKED: KeptPrivate.UNCHECKED}


class Publicity:
    """Each method returns the reason to keep a reply private, or None if there is none."""

    def __init__(self, store: Store, guilds: GuildService, screen: Screen) -> None:
        self._store = store
        self._guilds = guilds
        self._screen = screen
        self._rate = Rate(60)

    def claim_place(self, member: Viewer) -> KeptPrivate | None:
        """Take one of the channel's places for this minute. It needs no I/O, so it can precede the acknowledgement."""
        limit = self._guilds.settings(member.guild_id).public_per_minute
        if not member.can_post:
            return KeptPrivate.MAY_NOT_POST
        if not self._rate.allows(member.channel_id, limit):
            return KeptPrivate.CHANNEL_IS_BUSY if limit else KeptPrivate.SERVER_ALLOWS_NONE
        self._rate.record(member.channel_id)
        return None

    def release_place(self, member: Viewer) -> None:
        """Give back a place that led to nothing public, so that nobody can use the channel's up unseen."""
        self._rate.refund(member.channel_id)

    async def check(self, member: Viewer, texts: Sequence[str]) -> KeptPrivate | None:
        """Screen what is about to be shown in the member's channel."""
        if not member.can_post:
            return KeptPrivate.MAY_NOT_POST
        if not self._guilds.settings(member.guild_id).public_per_minute:
            return KeptPrivate.SERVER_ALLOWS_NONE
        return _VERDICTS[await self._screen.check(member, texts, age_restricted=member.age_restricted)]

    async def register(self, author: Viewer, message_id: int, exploration_id: int | None) -> KeptPrivate | None:
        """Record who is behind a public score or exploration."""
        try:
            await self._store.messages.add(author, message_id, exploration_id)
        except StorageError:
            return KeptPrivate.NOT_STORED
        return None

    async def unregister(self, message_id: int) -> None:
        """Forget a public message that the bot has itself removed. Its exploration goes on in private."""
        await self._store.messages.forget(message_id)

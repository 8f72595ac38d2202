"""What members of a server do together: the gallery, and the bot's posts."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, TypeVar

from bot.domain.runs import Run

MAX_QUERY_CHARS = 40

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Page(Generic[_T]):
    """One page of a list, and whether another follows."""

    items: list[_T]
    more: bool


class Listing(IntEnum):
    """A way to list runs. Posted buttons carry these numbers, so they never change."""

    TOP_WEEK = 0
    TOP_MONTH = 1
    TOP_ALL = 2
    NEW = 3
    SEARCH = 4
    MINE = 5


@dataclass(frozen=True, slots=True)
class Leader:
    """A member's totals in a server's gallery."""

    user_id: int
    name: str
    stars: int
    shares: int


@dataclass(frozen=True, slots=True)
class Post:
    """A message that the bot has sent to a channel, or still has to send or delete."""

    id: int
    guild_id: int | None
    channel_id: int
    run_id: int | None
    report_id: int | None
    note: str | None
    """A line for the reports channel. It is emptied once it is sent."""
    message_id: int | None
    attempted_at: int | None
    """When a send was last begun. If it was, the message may exist although its id is unknown."""
    abandoned: bool
    """Whether the bot has stopped trying."""

    @property
    def is_orphan(self) -> bool:
        """Whether what it shows is gone, so that the message is to be deleted."""
        return self.run_id is None and self.report_id is None and self.note is None


@dataclass(frozen=True, slots=True)
class PostedList:
    """What is left of a list that a member posted: its finds, or else its leaders."""

    listing: Listing
    runs: list[Run] | None
    leaders: list[Leader] | None

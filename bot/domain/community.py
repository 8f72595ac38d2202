"""What members of a server do together: the gallery, reports, and the bot's posts about both."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, TypeVar

MAX_REASON_CHARS = 200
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
    stars: int
    shares: int


@dataclass(frozen=True, slots=True)
class Report:
    """A member's complaint about a run, while it is open."""

    id: int
    run_id: int
    guild_id: int | None
    """The server whose moderators get it, or None for the operator."""
    reporter_id: int
    reason: str
    created_at: int


@dataclass(frozen=True, slots=True)
class Post:
    """A gallery or report message that the bot has sent to a channel, or still has to send."""

    id: int
    channel_id: int
    run_id: int | None
    report_id: int | None
    message_id: int | None
    attempted_at: int | None
    """When a send was last begun. If it was, the message may exist although its id is unknown."""

    @property
    def is_orphan(self) -> bool:
        """Whether what it shows is gone, so that the message is to be deleted."""
        return self.run_id is None and self.report_id is None

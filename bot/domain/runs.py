"""A run: one result of a command, as it is stored."""

from dataclasses import dataclass
from enum import StrEnum

from antilang.generation import Generation, Request

MAX_TITLE_CHARS = 80


class Origin(StrEnum):
    """What a member did to start a run."""

    COMMAND = "command"
    AGAIN = "again"
    CONTINUE = "continue"
    BRANCH = "branch"
    EXPLORE = "explore"
    OTHER_DEPTH = "other_depth"


@dataclass(frozen=True, slots=True)
class RunRequest:
    """A run that is yet to be made: one request, or two for a comparison."""

    requests: tuple[Request, ...]
    private: bool = False
    origin: Origin = Origin.COMMAND
    parent_id: int | None = None
    age_restricted: bool = False
    flagged: bool = False
    """Whether the screen kept it private. Such a run cannot be shared."""


@dataclass(frozen=True, slots=True)
class Share:
    """A run's entry in its server's gallery."""

    title: str
    stars: int
    shared_at: int


@dataclass(frozen=True, slots=True)
class Run:
    """One generation, or two for a comparison, with who made it and where. Members know `id` as its number."""

    id: int
    author_id: int
    guild_id: int | None
    channel_id: int
    message_id: int | None
    private: bool
    age_restricted: bool
    origin: Origin
    parent_id: int | None
    created_at: int
    generations: tuple[Generation, ...]
    share: Share | None = None
    author_name: str = ""
    flagged: bool = False


@dataclass(frozen=True, slots=True)
class ProgressMessage:
    """A reply that says "Working", and what is needed to edit it from another process."""

    message_id: int
    guild_id: int | None
    channel_id: int
    public: bool
    token: str

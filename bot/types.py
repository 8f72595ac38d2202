"""The data that the layers share. Standard library only."""

from __future__ import annotations

import statistics
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

MAX_SEED = 2**53 - 1
"""The largest integer that can be typed into a Discord option."""

ALTERNATIVES = 5
"""How many tokens an annotation keeps from each end of the distribution."""


# Sampling


@dataclass(frozen=True, slots=True)
class BottomK:
    """Draw among the `k` least likely tokens."""

    k: int = 5


@dataclass(frozen=True, slots=True)
class Normal:
    """Ordinary sampling. Temperature 0 is greedy; top-k 0 and top-p 1 cut nothing."""

    temperature: float = 0.8
    top_k: int = 0
    top_p: float = 0.95


Sampler = BottomK | Normal


@dataclass(frozen=True, slots=True)
class ModelInfo:
    """What is needed to show a model's output without the model."""

    name: str
    context_length: int
    size: int
    """How many tokens the model can write. Their ids come first."""
    end_id: int | None
    counts_words: bool
    """Whether each logit is the logarithm of a count, as in the toy model."""
    pieces: tuple[bytes, ...] = field(repr=False, hash=False)
    """Each token's bytes, by id."""
    undertrained: tuple[float, ...] = field(default=(), repr=False, hash=False)
    """Each token's distance from the never-trained ones; empty outside GPT-2's vocabulary."""

    @property
    def label(self) -> str:
        """The name that members see and type."""
        return self.name.rpartition("/")[2]


@dataclass(frozen=True, slots=True)
class Prompt:
    """A context. Its text is bytes, because a continued one can end inside a character."""

    raw: bytes
    ids: tuple[int, ...]

    def extended(self, model: ModelInfo, ids: tuple[int, ...]) -> Prompt:
        return Prompt(self.raw + b"".join(model.pieces[i] for i in ids), self.ids + ids)


@dataclass(frozen=True, slots=True)
class Request:
    """Annotate the `chosen` tokens after the prompt, then draw up to `max_new_tokens` more."""

    model: ModelInfo
    prompt: Prompt
    sampler: Sampler = field(default_factory=Normal)
    seed: int = 0
    max_new_tokens: int = 0
    chosen: tuple[int, ...] = ()
    spelling: tuple[bytes, ...] = ()
    """A scored text's tokens as typed, which the toy model's vocabulary cannot give back."""

    @property
    def length(self) -> int:
        """The context that the finished text needs, in tokens."""
        return len(self.prompt.ids) + len(self.chosen) + self.max_new_tokens


class Backoff(IntEnum):
    """How far the toy model fell back from the last two words."""

    NONE = 0
    LAST_WORD = 1
    ALL_WORDS = 2


@dataclass(frozen=True, slots=True)
class Alternative:
    id: int
    logprob: float


@dataclass(frozen=True, slots=True)
class Token:
    """A token and its place in the model's raw distribution. Rank 1 is the extreme; ties share a rank."""

    id: int
    logprob: float
    rank: int
    rank_from_bottom: int
    chance: float | None
    """Its probability in the draw, or None if it was chosen and not drawn."""
    likeliest: tuple[Alternative, ...]
    unlikeliest: tuple[Alternative, ...]
    backoff: Backoff = Backoff.NONE


class Finish(StrEnum):
    LENGTH = "length"
    END_OF_TEXT = "end_of_text"
    STOPPED = "stopped"
    SHUTDOWN = "shutdown"
    TIMEOUT = "timeout"

    @property
    def interrupted(self) -> bool:
        return self not in (Finish.LENGTH, Finish.END_OF_TEXT)


@dataclass(frozen=True, slots=True)
class Generation:
    request: Request
    tokens: tuple[Token, ...]
    finish: Finish | None
    """None while it is being written."""

    @property
    def model(self) -> ModelInfo:
        return self.request.model

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(token.id for token in self.tokens)

    @property
    def pieces(self) -> tuple[bytes, ...]:
        spelled = self.request.spelling[: len(self.tokens)]
        return spelled or tuple(self.model.pieces[token.id] for token in self.tokens)

    @property
    def raw(self) -> bytes:
        """The prompt and its continuation."""
        return self.request.prompt.raw + b"".join(self.pieces)

    @property
    def typical_logprob(self) -> float:
        """The median. There must be at least one token."""
        return statistics.median(token.logprob for token in self.tokens)


# Exploring


@dataclass(frozen=True, slots=True)
class Candidate:
    """A possible next token, at each stage of the sampler's arithmetic."""

    id: int
    logprob: float
    """At temperature 1, before any cut."""
    logit: float
    """Relative to the best."""
    scaled: float
    """The logit divided by the temperature."""
    weight: float
    """e to that power."""
    share: float
    """The weight over the sum of all weights."""
    chance: float | None
    """After top-k and top-p, or None if they cut it."""
    count: int | None
    """How often it followed in the toy model's story."""


@dataclass(frozen=True, slots=True)
class Distribution:
    likeliest: tuple[Candidate, ...]
    unlikeliest: tuple[Candidate, ...]
    kept: int
    possible: int
    total_weight: float
    backoff: Backoff


@dataclass(frozen=True, slots=True)
class Exploration:
    """The state of an `/explore`. The request's `chosen` tokens are the member's picks."""

    id: int
    owner_id: int
    private: bool
    request: Request
    flipped: bool = False
    revision: int = 0


# Runs, and who looks at them


@dataclass(frozen=True, slots=True)
class Viewer:
    """A member, and where they are."""

    user_id: int
    guild_id: int | None
    channel_id: int
    age_restricted: bool = False
    message_id: int | None = None
    """The message whose button led here."""
    moderator: bool = False
    """Whether they have Manage Messages in the whole server."""
    channel_moderator: bool = False


class Origin(StrEnum):
    COMMAND = "command"
    AGAIN = "again"
    CONTINUE = "continue"
    BRANCH = "branch"
    EXPLORE = "explore"


@dataclass(frozen=True, slots=True)
class Order:
    """A run that is yet to be made: one request, or two for a comparison."""

    requests: tuple[Request, ...]
    private: bool = False
    origin: Origin = Origin.COMMAND
    parent_id: int | None = None
    age_restricted: bool = False


@dataclass(frozen=True, slots=True)
class Share:
    title: str
    stars: int
    shared_at: int


@dataclass(frozen=True, slots=True)
class Run:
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


# Community


@dataclass(frozen=True, slots=True)
class Settings:
    """What a server's admins chose."""

    gallery_channel_id: int | None = None
    reports_channel_id: int | None = None
    model: str | None = None
    max_new_tokens: int | None = None
    cooldown: int = 0
    masked_words: tuple[str, ...] = ()
    unmask_age_restricted: bool = False


class Shelf(IntEnum):
    """A way to list runs. Buttons carry these numbers."""

    TOP_WEEK = 0
    TOP_MONTH = 1
    TOP_ALL = 2
    NEW = 3
    SEARCH = 4
    MINE = 5


@dataclass(frozen=True, slots=True)
class Leader:
    user_id: int
    stars: int
    shares: int


@dataclass(frozen=True, slots=True)
class Report:
    id: int
    run_id: int
    guild_id: int | None
    """The server whose moderators get it, or None for the operator."""
    reporter_id: int
    reason: str
    created_at: int


@dataclass(frozen=True, slots=True)
class Post:
    """A message that the bot owes a channel or has put there. An orphan is to be deleted."""

    id: int
    channel_id: int
    run_id: int | None
    report_id: int | None
    message_id: int | None
    attempted_at: int | None
    """When a send was last begun. If it was, the message may exist although its id is unknown."""

    @property
    def is_orphan(self) -> bool:
        return self.run_id is None and self.report_id is None


@dataclass(frozen=True, slots=True)
class Account:
    """What is kept about a member, apart from the runs themselves."""

    user_id: int
    run_ids: tuple[int, ...]
    starred: tuple[int, ...]
    reports: tuple[Report, ...]
    explorations: tuple[Exploration, ...]

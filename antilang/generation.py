"""A request to a model, and the annotated tokens that it gives."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

from antilang.model_info import ModelInfo
from antilang.samplers import Normal, Sampler

MAX_SEED = 2**53 - 1
"""The largest integer that every JSON reader keeps exactly."""

ALTERNATIVES = 5
"""How many tokens an annotation keeps from each end of the distribution."""


@dataclass(frozen=True, slots=True)
class Prompt:
    """The text to continue. It is bytes, because a continued text can end inside a character."""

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
    scored_pieces: tuple[bytes, ...] = ()
    """A scored text's tokens as typed, which the toy model's vocabulary cannot give back."""

    @property
    def is_scoring(self) -> bool:
        """Whether it only annotates a text that someone gave."""
        return bool(self.scored_pieces)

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
    """A token that the model could have written at some position."""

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
    """Why a text ended."""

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
    """A request and the tokens written for it so far."""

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
        as_typed = self.request.scored_pieces[: len(self.tokens)]
        return as_typed or tuple(self.model.pieces[token.id] for token in self.tokens)

    @property
    def text(self) -> str:
        """The continuation, with U+FFFD for bytes that form no character."""
        return b"".join(self.pieces).decode(errors="replace")

    @property
    def raw(self) -> bytes:
        """The prompt and its continuation."""
        return self.request.prompt.raw + b"".join(self.pieces)

    @property
    def typical_logprob(self) -> float:
        """The median of the tokens' log-probabilities. There must be at least one token."""
        return statistics.median(token.logprob for token in self.tokens)


def heading(generation: Generation, among: Sequence[Generation]) -> str:
    """Name a text by what sets it apart from those beside it: its model, or else its sampler."""
    models_differ = any(other.model.name != generation.model.name for other in among)
    return generation.model.label[:40] if models_differ else generation.request.sampler.name

"""The ways to pick the next token. Each sampler is whole here: its settings, checks, pool, name and stored form."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from operator import index
from typing import Any, ClassVar, Literal, Self

import numpy as np

from antilang.errors import UserError
from antilang.logits import Floats, Ids, Logits, highest, likeliest_first, likeliest_unsorted, lowest, scale
from antilang.model_info import ModelInfo

Pool = tuple[Ids, Floats]
"""The token ids to draw from, and the chance of each."""

Depth = int | Literal["all"] | None

_LARGEST_TOP_K = 2**53 - 1


@dataclass(frozen=True, slots=True)
class Step:
    """What a sampler may know besides the logits."""

    model: ModelInfo
    index: int
    """How many tokens the request has already written."""


@dataclass(frozen=True)
class Sampler(ABC):
    """A rule for drawing a token. Declare one as `class Mine(Sampler, kind="mine")`; its fields are its settings."""

    kind: ClassVar[str]
    """Names the sampler in its stored form, so it never changes."""
    default_length: ClassVar[int] = 50
    _by_kind: ClassVar[dict[str, type["Sampler"]]] = {}

    def __init_subclass__(cls, *, kind: str) -> None:
        if kind in cls._by_kind:
            raise TypeError(f"Two samplers are of the kind {kind!r}.")
        cls.kind, cls._by_kind[kind] = kind, cls

    @property
    @abstractmethod
    def name(self) -> str:
        """A heading for its text."""

    @property
    @abstractmethod
    def inverted(self) -> bool:
        """Whether it prefers unlikely tokens, so that neighbouring ones may be unrelated fragments."""

    @property
    @abstractmethod
    def stops_at_end_of_text(self) -> bool:
        """Whether drawing the end-of-text token ends the text."""

    @abstractmethod
    def check(self, model: ModelInfo) -> None:
        """Raise `UserError` if the settings make no sense for this model."""

    @abstractmethod
    def pool(self, logits: Logits, step: Step) -> Pool:
        """Choose the tokens to draw from, and give each its chance."""

    @abstractmethod
    def describe(self, model: ModelInfo) -> str:
        """Say in one line how the tokens were picked."""

    @abstractmethod
    def options(self) -> dict[str, float]:
        """Give the settings under the names of the options that replay them."""

    def fitted_to(self, model: ModelInfo) -> Self:
        """Return the nearest settings that this model allows."""
        return self

    @property
    def readable(self) -> bool:
        """Whether its text can be taken for somebody's words."""
        return not self.inverted

    def for_text(self, model: ModelInfo, length: int) -> Self:
        """Return the sampler as it is to be recorded for a new text of this length."""
        return self

    def after(self, tokens: int) -> Self:
        """Return the sampler that goes on from a text's first tokens."""
        return self

    def draw(self, logits: Logits, step: Step, uniform: float) -> tuple[int, float]:
        """Return the token on which a uniform number in [0, 1) lands, and the chance that it had."""
        ids, chances = self.pool(logits, step)
        edges = np.cumsum(chances)
        landed = np.searchsorted(edges[:-1], uniform * edges[-1], side="right")
        return int(ids[landed]), float(chances[landed])

    def stored(self) -> dict[str, object]:
        """Give the form that `from_stored` reads back. It is plain JSON."""
        return {"kind": self.kind, **asdict(self)}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Sampler":
        settings = dict(stored)
        return cls._by_kind[settings.pop("kind")](**settings)


@dataclass(frozen=True)
class BottomK(Sampler, kind="bottom_k"):
    """Anti-language: draw among the `k` least likely tokens, of all or of the `depth` likeliest."""

    k: int = 5
    depth: int | None = None

    inverted = True
    stops_at_end_of_text = False

    def pool(self, logits: Logits, step: Step) -> Pool:
        """Take the k least likely tokens, and rescale their probabilities to sum to 1."""
        if self.depth is None or self.depth >= step.model.size:
            ids = lowest(logits, self.k)
        else:
            within = _within_depth(logits, self.depth, step.model)
            ids = within[lowest(logits[within], self.k)]
        weights = np.exp(scale(logits[ids], 1.0))
        return ids, weights / weights.sum()

    @property
    def name(self) -> str:
        return "Anti-language" if self.depth is None else f"Depth {self.depth:,}"

    @property
    def readable(self) -> bool:
        return self.depth is not None

    def check(self, model: ModelInfo) -> None:
        if not 1 <= self.k <= model.size:
            raise UserError(f"bottom_k must be between 1 and {model.size:,}, the size of {model.label}'s vocabulary.")
        if self.depth is not None and self.depth < 1:
            raise UserError("depth must be a whole number from 1 up.")

    def describe(self, model: ModelInfo) -> str:
        if self.depth is not None:
            among = f"among the model's top {self.depth:,} guesses"
            return f"Each token was one of the {min(self.k, self.depth):,} least likely {among}"
        if model.counts_words:
            return f"Each word was one of the {self.k:,} rarest that its story allows"
        return f"Each token was one of the {self.k:,} least likely of {model.size:,} words and word pieces"

    def options(self) -> dict[str, float]:
        return {"bottom_k": self.k} if self.depth is None else {"bottom_k": self.k, "depth": self.depth}

    def fitted_to(self, model: ModelInfo) -> Self:
        return replace(self, k=min(self.k, model.size))

    def for_text(self, model: ModelInfo, length: int) -> Self:
        return replace(self, depth=None) if (self.depth or 0) >= model.size else self


def _within_depth(logits: Logits, depth: int, model: ModelInfo) -> Ids:
    """Return the `depth` likeliest ids, less end-of-text. Where that is the only one, take the next instead."""
    ids = likeliest_unsorted(logits, depth)
    ids = ids[~np.isin(ids, model.end_ids)]
    return ids if len(ids) else _within_depth(logits, depth + 1, model)


@dataclass(frozen=True)
class Descent(Sampler, kind="descent"):
    """Bottom-k at a depth that grows with each token, from the likeliest few to the whole vocabulary."""

    k: int = 5
    length: int = 40
    """How many tokens the way down takes."""
    start: int = 0
    """How many of those were written before this request."""

    name = "Descent"
    default_length = 40
    inverted = True
    readable = True
    stops_at_end_of_text = False

    def pool(self, logits: Logits, step: Step) -> Pool:
        return BottomK(self.k, self.depth_at(step)).pool(logits, step)

    def depth_at(self, step: Step) -> int:
        """Sink slowly at first, where the text is still readable, and reach the bottom at 85% of the way."""
        progress = (self.start + step.index) / max(1, self.length - 1)
        depth: float = 3 * (step.model.size / 3) ** (min(1, progress / 0.85) ** 1.7)
        return round(depth)

    def check(self, model: ModelInfo) -> None:
        BottomK(self.k).check(model)

    def describe(self, model: ModelInfo) -> str:
        first = self.depth_at(Step(model, 0))
        if first >= model.size:
            return BottomK(self.k).describe(model)
        return f"It sinks from the model's top {first:,} guesses to the least likely of all {model.size:,} tokens"

    def options(self) -> dict[str, float]:
        return {"bottom_k": self.k, "descent_length": self.length, "descent_start": self.start}

    def for_text(self, model: ModelInfo, length: int) -> Self:
        return replace(self, length=length, start=0)

    def after(self, tokens: int) -> Self:
        return replace(self, start=self.start + tokens)


@dataclass(frozen=True)
class Normal(Sampler, kind="normal"):
    """Ordinary sampling. Temperature 0 is greedy; top-k 0 and top-p 1 cut nothing."""

    temperature: float = 0.8
    top_k: int = 0
    top_p: float = 0.95

    name = "Normal"
    inverted = False
    stops_at_end_of_text = True

    def pool(self, logits: Logits, step: Step) -> Pool:
        return self.cut(logits)

    def cut(self, logits: Logits) -> Pool:
        """Apply the temperature, keep the top k, then the smallest set that reaches top-p."""
        if self.top_k:
            ids = highest(logits, self.top_k)
            kept, chances = replace(self, top_k=0).cut(logits[ids])
            return ids[kept], chances
        weights = np.exp(scale(logits, self.temperature))
        if self.top_p < 1:
            total = weights.sum()
            # The tokens lighter than this sum to less than 1 - p, so they need no sorting.
            heavy = likeliest_first(logits, np.flatnonzero(weights >= (1 - self.top_p) * total / len(weights)))
            kept = heavy[: np.searchsorted(np.cumsum(weights[heavy]), self.top_p * total) + 1]
        else:
            kept = np.flatnonzero(weights)
        return kept, weights[kept] / weights[kept].sum()

    def check(self, model: ModelInfo) -> None:
        if not 0 <= self.temperature < math.inf:
            raise UserError("The temperature must be a number from 0 up. 0 always takes the likeliest token.")
        if not 0 <= self.top_k <= _LARGEST_TOP_K:
            raise UserError("top_k must be a whole number from 0 up. 0 turns it off.")
        if not 0 <= self.top_p <= 1:
            raise UserError("top_p must be between 0 and 1. 1 turns it off.")

    def describe(self, model: ModelInfo) -> str:
        return f"Sampled at {self.summary}"

    def options(self) -> dict[str, float]:
        return asdict(self)

    @property
    def summary(self) -> str:
        """The settings that have an effect, in words."""
        if self.temperature == 0:
            return "temperature 0 (greedy)"
        parts = [f"temperature {self.temperature:g}"]
        if self.top_k:
            parts.append(f"top-k {self.top_k:,}")
        if self.top_p < 1:
            parts.append(f"top-p {self.top_p:g}")
        return ", ".join(parts)


def bottom_k_with(k: int | None, depth: Depth) -> BottomK:
    """Make the sampler from options that may be left out."""
    return BottomK(BottomK.k if k is None else index(k), None if depth is None or depth == "all" else index(depth))


def normal_with(temperature: float | None, top_k: int | None, top_p: float | None) -> Normal:
    """Make the sampler from options that may be left out."""
    return Normal(
        Normal.temperature if temperature is None else float(temperature),
        Normal.top_k if top_k is None else index(top_k),
        Normal.top_p if top_p is None else float(top_p),
    )

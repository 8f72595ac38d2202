"""The next token's distribution, with each stage of normal sampling's arithmetic."""

import math
from dataclasses import dataclass

import numpy as np

from antilang.generation import Backoff
from antilang.logits import Logits, highest, log_softmax, lowest, scale
from antilang.samplers import Normal

_CANDIDATES = 10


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
    """Both ends of a distribution, and how many of its possible tokens the sampler keeps."""

    likeliest: tuple[Candidate, ...]
    unlikeliest: tuple[Candidate, ...]
    kept: int
    possible: int
    total_weight: float
    backoff: Backoff


def work_out(logits: Logits, sampler: Normal, backoff: Backoff, *, counted: bool) -> Distribution:
    """Work the sampler's arithmetic for both ends of a distribution."""
    logprobs, best = log_softmax(logits), logits.max()
    scaled = scale(logits, sampler.temperature)
    weights = np.exp(scaled)
    total = float(weights.sum())
    kept, chances = sampler.cut(logits)

    def candidate(token_id: int) -> Candidate:
        chance = chances[kept == token_id]
        return Candidate(
            id=token_id,
            logprob=float(logprobs[token_id]),
            logit=float(logits[token_id] - best),
            scaled=float(scaled[token_id]),
            weight=float(weights[token_id]),
            share=float(weights[token_id]) / total,
            chance=float(chance[0]) if len(chance) else None,
            count=round(math.exp(logits[token_id])) if counted else None,
        )

    return Distribution(
        likeliest=tuple(map(candidate, highest(logits, _CANDIDATES).tolist())),
        unlikeliest=tuple(map(candidate, lowest(logits, _CANDIDATES).tolist())),
        kept=len(kept),
        possible=int(np.count_nonzero(logits > -np.inf)),
        total_weight=total,
        backoff=backoff,
    )

"""The next token's distribution, with each stage of the sampler's arithmetic."""

import math
from dataclasses import dataclass

import numpy as np

from antilang.generation import Backoff
from antilang.logits import Ids, Logits, highest, log_softmax, lowest, scale
from antilang.model_info import ModelInfo
from antilang.samplers import Normal, Sampler, Step

_CANDIDATES = 10


@dataclass(frozen=True, slots=True)
class Candidate:
    """A possible next token, at each stage."""

    id: int
    logit: float
    """The model's own, as transformers gives it."""
    logprob: float
    """At temperature 1, among all tokens."""
    relative: float
    """The logit less the best."""
    scaled: float
    """That, divided by the temperature."""
    weight: float
    """e to that power."""
    share: float
    """The weight over the sum of the weights that top-k keeps. It is 0 for a token that top-k cuts."""
    running_total: float
    """The shares of this and all likelier tokens."""
    chance: float | None
    """In the draw, or None if it is cut."""
    count: int | None
    """How often it followed in the toy model's story."""


@dataclass(frozen=True, slots=True)
class Distribution:
    """The first few candidates, and what the sampler does with all of them."""

    candidates: tuple[Candidate, ...]
    kept: int
    possible: int
    total_weight: float
    """Of the tokens that top-k keeps."""
    kept_share: float
    """The running total at which top-p cuts."""


@dataclass(frozen=True, slots=True)
class NextToken:
    """What a model predicts after a text, before any sampler."""

    model: ModelInfo
    all_logits: Logits
    """With any rows of padding, which count only in `logprob`."""
    logit_offset: float
    """Add it to the logits for the model's own. No probability depends on it."""
    backoff: Backoff

    @property
    def logits(self) -> Logits:
        return self.all_logits[: self.model.size]

    def under(self, sampler: Normal) -> Distribution:
        """Work out normal sampling, the likeliest token first."""
        return self._work_out(self.logits, sampler, highest(self.logits, _CANDIDATES))

    def bottom(self, k: int) -> Distribution:
        """Work out bottom-k, the least likely token first. That is plain softmax over those k."""
        ids = lowest(self.logits, k)
        only = np.full_like(self.logits, -np.inf)
        only[ids] = self.logits[ids]
        return self._work_out(only, Normal(1, 0, 1), ids[:_CANDIDATES])

    def draw(self, sampler: Sampler, uniform: float) -> tuple[int, float]:
        return sampler.draw(self.logits, Step(self.model, 0), uniform)

    def ranked(self, count: int) -> list[tuple[int, float]]:
        """List the likeliest tokens that are possible, with their log-probabilities."""
        ids = highest(self.logits, count)
        return list(zip(ids.tolist(), log_softmax(self.all_logits)[ids].tolist(), strict=True))

    def _work_out(self, logits: Logits, sampler: Normal, shown: Ids) -> Distribution:
        logprobs, best = log_softmax(self.all_logits), logits.max()
        scaled = scale(logits, sampler.temperature)
        weights = np.exp(scaled)
        top_k = highest(logits, sampler.top_k) if sampler.top_k else np.arange(len(logits))
        total = float(weights[top_k].sum())
        shares = np.where(np.isin(shown, top_k), weights[shown] / total, 0)
        kept, chances = sampler.cut(logits)

        def candidate(token_id: int, share: float, running_total: float) -> Candidate:
            chance = chances[kept == token_id]
            return Candidate(
                id=token_id,
                logit=float(logits[token_id]) + self.logit_offset,
                logprob=float(logprobs[token_id]),
                relative=float(logits[token_id] - best),
                scaled=float(scaled[token_id]),
                weight=float(weights[token_id]),
                share=share,
                running_total=running_total,
                chance=float(chance[0]) if len(chance) else None,
                count=round(math.exp(logits[token_id])) if self.model.counts_words else None,
            )

        return Distribution(
            candidates=tuple(map(candidate, shown.tolist(), shares.tolist(), np.cumsum(shares).tolist())),
            kept=len(kept),
            possible=int(np.count_nonzero(logits > -np.inf)),
            total_weight=total,
            kept_share=float(weights[kept].sum()) / total,
        )

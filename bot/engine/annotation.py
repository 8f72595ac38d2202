"""Where a token stands in the model's raw distribution, and what the sampler makes of that distribution."""

import math

import numpy as np

from bot.engine.model import Logits
from bot.engine.sampling import Ids, highest, lowest, normal, scale
from bot.types import ALTERNATIVES, Alternative, Backoff, Candidate, Distribution, Normal, Token

_CANDIDATES = 10


def annotate(logits: Logits, token_id: int, chance: float | None, backoff: Backoff) -> Token:
    """Describe one token. Every number is a float32, so the store keeps it exactly."""
    logprobs = _log_softmax(logits)

    def alternatives(ids: Ids) -> tuple[Alternative, ...]:
        return tuple(map(Alternative, ids.tolist(), logprobs[ids].tolist()))

    logit = logits[token_id]
    return Token(
        id=token_id,
        logprob=float(logprobs[token_id]),
        rank=1 + int(np.count_nonzero(logits > logit)),
        rank_from_bottom=1 + int(np.count_nonzero((logits < logit) & (logits > -np.inf))),
        chance=None if chance is None else float(np.float32(chance)),
        likeliest=alternatives(highest(logits, ALTERNATIVES)),
        unlikeliest=alternatives(lowest(logits, ALTERNATIVES)),
        backoff=backoff,
    )


def describe(logits: Logits, sampler: Normal, backoff: Backoff, *, counted: bool) -> Distribution:
    """Work the sampler's arithmetic for both ends of a distribution."""
    logprobs, best = _log_softmax(logits), logits.max()
    scaled = scale(logits, sampler.temperature)
    weights = np.exp(scaled)
    total = float(weights.sum())
    kept, chances = normal(logits, sampler)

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


def _log_softmax(logits: Logits) -> Logits:
    shifted: Logits = logits - logits.max()
    total = np.exp(shifted).sum()
    if not np.isfinite(total):
        raise FloatingPointError("the model's logits are not finite")
    shifted -= np.log(total)
    return shifted

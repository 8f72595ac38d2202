"""The two samplers. Each turns logits into a pool: the ids to draw from, and their chances."""

import numpy as np
from numpy.typing import NDArray

from bot.engine.model import Logits
from bot.types import BottomK, Normal, Sampler

Ids = NDArray[np.intp]
Floats = NDArray[np.float64]
Pool = tuple[Ids, Floats]

_GREEDY_BELOW = 1e-6
_STRIPES = 64


def bottom_k(logits: Logits, k: int) -> Pool:
    """Take the k least likely tokens, and rescale their probabilities to sum to 1."""
    ids = lowest(logits, k)
    weights = np.exp(scale(logits[ids], 1.0))
    return ids, weights / weights.sum()


def normal(logits: Logits, sampler: Normal) -> Pool:
    """Apply the temperature, keep the top k, then the smallest set that reaches top-p."""
    ids = highest(logits, sampler.top_k) if sampler.top_k else np.arange(len(logits))
    weights = np.exp(scale(logits[ids], sampler.temperature))
    if sampler.top_p < 1:
        total = weights.sum()
        # The tokens lighter than this sum to less than 1 - p, so they need no sorting.
        heavy = np.flatnonzero(weights >= (1 - sampler.top_p) * total / len(weights))
        heavy = heavy[np.argsort(-weights[heavy], kind="stable")]
        kept = heavy[: np.searchsorted(np.cumsum(weights[heavy]), sampler.top_p * total) + 1]
    else:
        kept = np.flatnonzero(weights)
    return ids[kept], weights[kept] / weights[kept].sum()


def draw(logits: Logits, sampler: Sampler, uniform: float) -> tuple[int, float]:
    """Return the token on which a uniform number in [0, 1) lands, and the chance that it had."""
    ids, chances = bottom_k(logits, sampler.k) if isinstance(sampler, BottomK) else normal(logits, sampler)
    edges = np.cumsum(chances)
    index = np.searchsorted(edges[:-1], uniform * edges[-1], side="right")
    return int(ids[index]), float(chances[index])


def scale(logits: Logits, temperature: float) -> Floats:
    """Divide by the temperature, relative to the best logit so that no power of e underflows them all."""
    if temperature < _GREEDY_BELOW:
        return np.where(np.arange(len(logits)) == logits.argmax(), 0.0, -np.inf)
    scaled: Floats = np.subtract(logits, logits.max(), dtype=np.float64) / temperature
    return scaled


def lowest(logits: Logits, k: int) -> Ids:
    """Return the k least likely ids, the least likely first. An impossible token is not among them."""
    if logits.min() == -np.inf:
        logits = np.where(logits == -np.inf, np.inf, logits)
    return _smallest(logits, k)


def highest(logits: Logits, k: int) -> Ids:
    """Return the k likeliest ids, the likeliest first. An impossible token is not among them."""
    return _smallest(-logits, k)


def _smallest(values: Logits, k: int) -> Ids:
    """Find the k smallest finite values without sorting them all. Ties go to the lower id."""
    k = min(k, len(values))
    groups = len(values) // _STRIPES
    # The k-th smallest of some groups' minima is a cheap upper bound on the k-th smallest value.
    sample = values[: groups * _STRIPES].reshape(_STRIPES, groups).min(axis=0) if 4 * k <= groups else values
    ids = np.flatnonzero(values <= np.partition(sample, k - 1)[k - 1])
    ids = ids[np.argsort(values[ids], kind="stable")[:k]]
    return ids[values[ids] < np.inf]

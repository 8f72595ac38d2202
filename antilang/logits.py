"""Arithmetic on one position's logits."""

import numpy as np
from numpy.typing import NDArray

Logits = NDArray[np.float32]
Ids = NDArray[np.intp]
Floats = NDArray[np.float64]

_GREEDY_BELOW = 1e-6
_STRIPES = 64


def log_softmax(logits: Logits) -> Logits:
    shifted: Logits = logits - logits.max()
    total = np.exp(shifted).sum()
    if not np.isfinite(total):
        raise FloatingPointError("the model's logits are not finite")
    shifted -= np.log(total)
    return shifted


def scale(logits: Logits, temperature: float) -> Floats:
    """Divide by the temperature, relative to the best logit so that no power of e underflows them all."""
    if temperature < _GREEDY_BELOW:
        return np.where(np.arange(len(logits)) == logits.argmax(), 0.0, -np.inf)
    scaled = logits.astype(np.float64)
    scaled -= logits.max()
    scaled /= temperature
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


def likeliest_unsorted(logits: Logits, k: int) -> Ids:
    """Return the k likeliest ids by selection alone, in the order of their ids. Ties go to the lower id."""
    last = np.partition(logits, len(logits) - k)[len(logits) - k]
    kept = logits > last
    kept[np.flatnonzero(logits == last)[: k - np.count_nonzero(kept)]] = True
    return np.flatnonzero(kept)


def likeliest_first(logits: Logits, ids: Ids) -> Ids:
    """Sort some ids. Ties go to the lower id.

    A stable sort is several times slower than numpy's sort of integers, so each logit and id are packed into one.
    """
    bits = logits[ids].view(np.int32).astype(np.int64)
    falling = np.where(bits < 0, bits & 0x7FFFFFFF, -bits)  # A float is a sign, and a size that sorts as an integer.
    return np.sort(falling << 32 | ids) & 0xFFFFFFFF

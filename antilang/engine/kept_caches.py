"""Attention caches that outlive their job, so that the next job on the same text need not prefill it again."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import takewhile

from antilang.engine import Job


@dataclass(frozen=True, slots=True)
class _Kept:
    ids: list[int]
    capacity: int
    cache: object
    size: int


class KeptCaches:
    """Holds one cache for each `resume_key`. The least recently used goes first."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, _Kept] = {}

    def keep(self, job: Job) -> None:
        context = job.sequences[0].context
        if job.resume_key is not None and context.cache is not None:
            kept = _Kept(context.ids[: context.end], context.capacity, context.cache, job.cache_bytes)
            self._kept[job.sequences[0].model.info.name, job.resume_key] = kept

    def resume(self, job: Job) -> None:
        """Start a job after the tokens that it shares with the last job of its key. The prompt's last is always run."""
        kept, sequence = self._kept.pop((job.sequences[0].model.info.name, job.resume_key), None), job.sequences[0]
        if kept and sequence.request.length <= kept.capacity:
            pairs = zip(kept.ids, sequence.request.prompt.ids[:-1], strict=False)
            context = sequence.context
            context.end = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
            context.cache, context.capacity = kept.cache, kept.capacity

    def shrink_to(self, size: int) -> None:
        while self._kept and sum(kept.size for kept in self._kept.values()) > size:
            del self._kept[next(iter(self._kept))]

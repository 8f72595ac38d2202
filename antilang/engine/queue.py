"""The queue: bounded, and fair between groups of users."""

from collections import deque
from collections.abc import Hashable, Iterator
from itertools import chain, zip_longest

from antilang.engine import Job
from antilang.errors import UserError

_PLACES_PER_FREE_PLACE = 3
"""A group may hold this many places for each that is still free, so no group can take them all."""


class FairQueue:
    """Groups take turns; within a group the first to come is the first served."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._groups: dict[Hashable, deque[Job]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._groups.values()))

    def __iter__(self) -> Iterator[Job]:
        """Iterate in the order of admission."""
        return filter(None, chain.from_iterable(zip_longest(*self._groups.values())))

    def add(self, job: Job) -> None:
        waiting = len(self)
        if len(self._groups.get(job.group, ())) >= _PLACES_PER_FREE_PLACE * (self._limit - waiting):
            raise UserError(
                f"The bot is busy: {waiting:,} requests are waiting, of at most {self._limit:,} "
                "for all servers together. Try again in a minute."
            )
        self._groups.setdefault(job.group, deque()).append(job)

    def first(self) -> Job | None:
        return next((jobs[0] for jobs in self._groups.values()), None)

    def remove(self, job: Job) -> None:
        """Take a job out, and send its group to the back."""
        jobs = self._groups.pop(job.group)
        jobs.remove(job)
        if jobs:
            self._groups[job.group] = jobs

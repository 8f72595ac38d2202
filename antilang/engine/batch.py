"""Which jobs are in the batch, and which wait."""

from collections.abc import Hashable

from antilang.engine import Job
from antilang.engine.kept_caches import KeptCaches
from antilang.engine.queue import FairQueue
from antilang.errors import UserError
from antilang.settings import EngineSettings

_PLACES_PER_FREE_PLACE = 3
"""A group may hold this many places in the queue for each that is still free, so no group can take them all."""

_RESERVED_FOR_SMALL_JOBS = 1 / 8
"""This share of the cache memory is kept from jobs that are larger than it."""


class Batch:
    """Lets jobs in as sequences and cache memory allow. Groups take turns.

    When the job whose turn it is does not fit, later ones may pass it, but only as many as would fit beside it. So
    they never delay it for memory or room.
    """

    def __init__(self, settings: EngineSettings) -> None:
        self.running: list[Job] = []
        self._settings = settings
        self._budget = settings.cache_mb * 2**20
        self._waiting: FairQueue[Job] = FairQueue()
        self._blocked: Job | None = None
        self._passed: list[Job] = []
        self._kept = KeptCaches()

    @property
    def waiting(self) -> list[Job]:
        """In the order of their turns."""
        return sorted(self._waiting, key=lambda job: job is not self._blocked)

    def require_place(self, group: Hashable) -> None:
        waiting, limit = len(self._waiting), self._settings.max_waiting
        if self._waiting.count(group) >= _PLACES_PER_FREE_PLACE * (limit - waiting):
            raise UserError(
                f"The bot is busy: {waiting:,} requests are waiting, of at most {limit:,} "
                "for all servers together. Try again in a minute."
            )

    def add(self, job: Job) -> None:
        self._waiting.add(job.group, job)
        self.refill()

    def remove_waiting(self, job: Job) -> None:
        self._waiting.remove(job.group, job)
        if job is self._blocked:
            self._blocked, self._passed = None, []

    def end_finished(self) -> None:
        for job in self.running:
            if not job.done and (job.stop_reason or all(sequence.finish for sequence in job.sequences)):
                self._kept.keep(job)
                job.end()
        self.running = [job for job in self.running if not job.done]
        self._passed = [job for job in self._passed if not job.done]

    def refill(self) -> None:
        for job in self.waiting:
            if sum(len(each.sequences) for each in self.running) >= self._settings.max_batch:
                break
            passing = self._blocked not in (None, job)
            if not self._fit([*self.running, job]):
                self._blocked = self._blocked or job
            elif not passing or self._fit([*self._passed, job, *filter(None, [self._blocked])]):
                self.remove_waiting(job)
                self.running.append(job)
                self._kept.resume(job)
                if passing:
                    self._passed.append(job)
        self._kept.shrink_to(self._budget - sum(job.cache_bytes for job in self.running))

    def _fit(self, jobs: list[Job]) -> bool:
        """Whether jobs can run together. One that is larger than the memory counts as all that large jobs may use."""
        small = self._budget * _RESERVED_FOR_SMALL_JOBS
        sizes = [min(job.cache_bytes, self._budget - small) for job in jobs]
        return len(jobs) == 1 or (
            sum(len(job.sequences) for job in jobs) <= self._settings.max_batch
            and sum(sizes) <= self._budget
            and sum(size for size in sizes if size > small) <= self._budget - small
        )

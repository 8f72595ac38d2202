"""Continuous batching: the event loop picks each step's sequences, and one worker thread runs the step."""

import asyncio
import logging
import time
from collections.abc import Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor

from antilang.engine.job import Job
from antilang.engine.loading import load_models
from antilang.engine.models.interface import Model
from antilang.engine.queue import FairQueue
from antilang.engine.sequence import PREFILL_CHUNK, Sequence, step
from antilang.errors import UserError
from antilang.generation import Finish, Request
from antilang.settings import EngineSettings

log = logging.getLogger(__name__)

_PREFILL_TOKENS_A_STEP = 4 * PREFILL_CHUNK
"""The most prompt tokens in one step, which bounds how long Stop and shutdown wait."""

_PREFILL_PACE = 8
"""Tokens a step, on average, at which a long prompt is prefilled while other sequences decode."""

_IDLE_LOOP_SECONDS = 0.005
"""An event loop that comes round faster than this has no backlog."""


class Scheduler:
    """Runs jobs on the offered models. Call its methods from the event loop only."""

    def __init__(self, settings: EngineSettings, models: Iterable[Model] = ()) -> None:
        self.models = {model.info.name: model for model in models}
        self._settings = settings
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="model")
        self._waiting = FairQueue(settings.max_waiting)
        self._running: list[Job] = []
        self._seconds_used: dict[Model, float] = {}
        self._stepping: asyncio.Task[None] | None = None
        self._closing = False

    async def load(self) -> None:
        """Load the settings' models, downloading those that are not cached."""
        models = await asyncio.get_running_loop().run_in_executor(self._worker, load_models, self._settings)
        self.models = {model.info.name: model for model in models}

    @property
    def backlog(self) -> tuple[int, int]:
        """How many jobs are running, and how many wait."""
        return len(self._running), len(self._waiting)

    def submit(self, requests: tuple[Request, ...], group: Hashable = None) -> Job:
        """Queue requests for one model as one job, or refuse at once."""
        if self._closing:
            raise UserError("The bot is restarting. Try again in a minute.")
        job = Job(self.models[requests[0].model.name], requests, group)
        self._waiting.add(job)
        self._admit()
        if self._stepping is None or self._stepping.done():
            self._stepping = asyncio.create_task(self._run(), name="engine steps")
        return job

    def place(self, job: Job) -> int | None:
        """Return a waiting job's place in the queue, from 1."""
        return next((place for place, other in enumerate(self._waiting, 1) if other is job), None)

    def stop(self, job: Job, reason: Finish = Finish.STOPPED) -> None:
        """End a job with what it has: now if it waits, or after the step under way."""
        if job.done or job.stop_reason:
            return
        job.stop_reason = reason
        if job not in self._running:
            self._waiting.remove(job)
            job.end()

    async def close(self) -> None:
        """Refuse new jobs, and end the others with what they have."""
        self._closing = True
        for job in [*self._waiting, *self._running]:
            self.stop(job, Finish.SHUTDOWN)
        if self._stepping:
            await self._stepping
        self._worker.shutdown(wait=False)

    async def _run(self) -> None:
        while self._running:
            await _let_the_loop_catch_up()
            await self._step()
            for job in self._running:
                if not job.done and (job.stop_reason or all(s.finish for s in job.sequences)):
                    job.end()
            self._running = [job for job in self._running if not job.done]
            self._admit()
            for job in (*self._running, *self._waiting):
                job.notify()

    def _admit(self) -> None:
        while job := self._waiting.first():
            batch = [*self._running, job]
            if self._running and (
                sum(len(each.sequences) for each in batch) > self._settings.max_batch
                or sum(each.cache_bytes for each in batch) > self._settings.cache_mb * 2**20
            ):
                return
            self._waiting.remove(job)
            self._running.append(job)

    async def _step(self) -> None:
        # Models share the worker by time and not by steps, or a large one would set everyone's pace.
        least = min(self._seconds_used.values(), default=0.0)
        used = self._seconds_used = {job.model: self._seconds_used.get(job.model, least) for job in self._running}
        model = min(used, key=used.__getitem__)
        jobs = [job for job in self._running if job.model is model]
        sequences = _pick([sequence for job in jobs for sequence in job.sequences if not sequence.finish])
        started = time.perf_counter()
        try:
            await asyncio.get_running_loop().run_in_executor(self._worker, step, model, sequences)
        except Exception:
            log.exception("A step of %s failed, and with it %d jobs", model.info.label, len(jobs))
            for job in jobs:
                job.end(failed=True)
        used[model] += time.perf_counter() - started


async def _let_the_loop_catch_up() -> None:
    """Hold the next step, for up to a second, while the event loop is behind.

    A step takes every core, and the loop may have deadlines: Discord allows three seconds to acknowledge a command.
    """
    started = turn = time.perf_counter()
    while turn - started < 1:
        await asyncio.sleep(0)
        before, turn = turn, time.perf_counter()
        if turn - before < _IDLE_LOOP_SECONDS:
            return


def _pick(sequences: list[Sequence]) -> list[Sequence]:
    """Choose a step's sequences: all that decode, and those in prefill whose turn it is."""
    picked = [sequence for sequence in sequences if sequence.next_size == 1]
    any_decoding, room = bool(picked), _PREFILL_TOKENS_A_STEP
    # A first chunk goes before a later one, so that a short prompt never queues behind long ones.
    for sequence in sorted((s for s in sequences if s.next_size > 1), key=lambda s: s.context.end > 0):
        sequence.steps_to_skip -= 1
        if sequence.next_size <= room and (sequence.steps_to_skip <= 0 or not any_decoding):
            room -= sequence.next_size
            sequence.steps_to_skip = sequence.next_size // _PREFILL_PACE
            picked.append(sequence)
    return picked

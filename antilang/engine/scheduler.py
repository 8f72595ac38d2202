"""Continuous batching: the event loop picks each step's sequences, and one worker thread runs the step."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from antilang.engine.batch import Batch
from antilang.engine.job import Job
from antilang.engine.loading import load_models
from antilang.engine.models.interface import Model
from antilang.engine.queue import FairQueue
from antilang.engine.sequence import PREFILL_TOKENS_A_STEP, Sequence, step
from antilang.engine.time_sharing import TimeSharing
from antilang.errors import UserError
from antilang.generation import Finish, Request
from antilang.settings import EngineSettings

log = logging.getLogger(__name__)

_T = TypeVar("_T")

_PREFILL_PACE = 8
"""Tokens a step, on average, at which all long prompts together are prefilled while other sequences decode."""

_IDLE_LOOP_SECONDS = 0.005
"""An event loop that comes round faster than this has no backlog."""


class Scheduler:
    """Runs jobs on the offered models, and other costly work between their steps.

    Call its methods from the event loop only.
    """

    def __init__(self, settings: EngineSettings, models: Iterable[Model] = ()) -> None:
        self.models = {model.info.name: model for model in models}
        self._settings = settings
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="model")
        self._batch = Batch(settings)
        self._other_work: FairQueue[Callable[[], Awaitable[None]]] = FairQueue()
        self._stepping: asyncio.Task[None] | None = None
        self._closing = False

    async def load(self) -> None:
        """Load the settings' models, downloading those that are not cached."""
        models = await asyncio.get_running_loop().run_in_executor(self._worker, load_models, self._settings)
        self.models = {model.info.name: model for model in models}

    @property
    def backlog(self) -> tuple[int, int]:
        """How many jobs are running, and how many wait."""
        return len(self._batch.running), len(self._batch.waiting)

    def submit(self, requests: tuple[Request, ...], group: Hashable = None, resume_key: Hashable = None) -> Job:
        """Queue requests as one job, or refuse at once."""
        if self._closing:
            raise UserError("The bot is restarting. Try again in a minute.")
        self._batch.require_place(group)
        job = Job([Sequence(self.models[request.model.name], request) for request in requests], group, resume_key)
        self._batch.add(job)
        self._wake()
        return job

    async def run_between_steps(self, work: Callable[[], _T], group: Hashable = None) -> _T:
        """Run a short piece of other work on the worker thread. All such work together gets one model's share.

        On a thread of its own it would fight each step for the cores and the GIL, and slow it many times over.
        """
        loop = asyncio.get_running_loop()
        outcome: asyncio.Future[asyncio.Future[_T]] = loop.create_future()

        async def run() -> None:
            if not outcome.cancelled():
                outcome.set_result(running := loop.run_in_executor(self._worker, work))
                await asyncio.wait([running])

        self._other_work.add(group, run)
        self._wake()
        return await (await outcome)

    def place(self, job: Job) -> int | None:
        """Return a waiting job's place in the queue, from 1."""
        return next((place for place, other in enumerate(self._batch.waiting, 1) if other is job), None)

    def stop(self, job: Job, reason: Finish = Finish.STOPPED) -> None:
        """End a job with what it has: now if it waits, or after the step under way."""
        if job.done or job.stop_reason:
            return
        job.stop_reason = reason
        if job not in self._batch.running:
            self._batch.remove_waiting(job)
            job.end()

    async def stop_all(self) -> None:
        """Refuse new jobs, and end the others with what they have. Other work still runs."""
        self._closing = True
        jobs = [*self._batch.waiting, *self._batch.running]
        for job in jobs:
            self.stop(job, Finish.SHUTDOWN)
        for job in jobs:
            await job.wait()

    async def close(self) -> None:
        await self.stop_all()
        if self._stepping:
            await self._stepping
        self._worker.shutdown(wait=False)

    def _wake(self) -> None:
        if self._stepping is None or self._stepping.done():
            self._stepping = asyncio.create_task(self._run(), name="engine steps")

    async def _run(self) -> None:
        # The worker is shared by time and not by steps, or whoever takes long steps would set everyone's pace.
        among_models, among_groups = TimeSharing(), TimeSharing()
        while self._batch.running or self._other_work:
            await _let_the_loop_catch_up()
            takers: list[Model | None] = [None] if self._other_work else []
            takers += [each.model for job in self._batch.running for each in job.sequences if not each.finish]
            with among_models.turn(takers) as model:
                if model:
                    await self._step(model)
                else:
                    with among_groups.turn(self._other_work.groups()) as group:
                        await self._other_work.pop(group)()
            self._batch.end_finished()
            self._batch.refill()
            for job in (*self._batch.running, *self._batch.waiting):
                job.notify()

    async def _step(self, model: Model) -> None:
        jobs = [job for job in self._batch.running if any(each.model is model for each in job.sequences)]
        sequences = _pick([each for job in jobs for each in job.sequences if each.model is model and not each.finish])
        try:
            await asyncio.get_running_loop().run_in_executor(self._worker, step, model, sequences)
        except Exception:
            log.exception("A step of %s failed, and with it %d jobs", model.info.label, len(jobs))
            for job in jobs:
                job.end(failed=True)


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
    any_decoding, room = bool(picked), PREFILL_TOKENS_A_STEP
    long_prompts = sum(sequence.next_size > _PREFILL_PACE for sequence in sequences)
    # A first chunk goes before a later one, so that a short prompt never queues behind long ones.
    for sequence in sorted(
        (s for s in sequences if s.next_size > 1), key=lambda s: (s.context.end > 0, s.steps_to_skip, s.next_size)
    ):
        sequence.steps_to_skip -= 1
        if sequence.next_size <= room and (sequence.steps_to_skip <= 0 or not any_decoding):
            room -= sequence.next_size
            sequence.steps_to_skip = sequence.next_size // _PREFILL_PACE * long_prompts
            picked.append(sequence)
    return picked

"""Continuous batching: the event loop picks each step's rows, and one worker thread runs the step."""

import asyncio
import logging
import time
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor

from bot.config import Config
from bot.engine.job import CHUNK, Job, Row
from bot.engine.loading import load_models
from bot.engine.model import Model
from bot.engine.waiting import WaitingLine
from bot.errors import UserError
from bot.types import Finish, Request

log = logging.getLogger(__name__)

_STEP_TOKENS = 4 * CHUNK
"""The most prompt tokens in one step, which bounds how long Stop and shutdown wait."""

_READING_PACE = 8
"""Tokens a step, on average, at which a long prompt is read while other rows are writing."""

_CALM_TURN_SECONDS = 0.005


class Engine:
    """Runs jobs on the offered models. Every method belongs to the event loop."""

    def __init__(self, config: Config, models: Sequence[Model] = ()) -> None:
        self.models = {model.info.name: model for model in models}
        self._config = config
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="model")
        self._waiting = WaitingLine(config.max_waiting)
        self._running: list[Job] = []
        self._seconds_used: dict[Model, float] = {}
        self._pump: asyncio.Task[None] | None = None
        self._closing = False

    async def load(self) -> None:
        """Load the config's models, downloading those that are not cached."""
        models = await asyncio.get_running_loop().run_in_executor(self._worker, load_models, self._config)
        self.models = {model.info.name: model for model in models}

    @property
    def backlog(self) -> tuple[int, int]:
        """How many jobs are running, and how many wait."""
        return len(self._running), len(self._waiting)

    def submit(self, requests: Sequence[Request], group: Hashable = None) -> Job:
        """Queue requests for one model as one job, or refuse at once."""
        if self._closing:
            raise UserError("The bot is restarting. Try again in a minute.")
        job = Job(self.models[requests[0].model.name], requests, group)
        self._waiting.add(job)
        self._admit()
        if self._pump is None or self._pump.done():
            self._pump = asyncio.create_task(self._run(), name="engine pump")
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
        if self._pump:
            await self._pump
        self._worker.shutdown(wait=False)

    async def _run(self) -> None:
        while self._running:
            await _let_the_loop_catch_up()
            await self._step()
            for job in self._running:
                if not job.done and (job.stop_reason or all(row.finish for row in job.rows)):
                    job.end()
            self._running = [job for job in self._running if not job.done]
            self._admit()
            for job in (*self._running, *self._waiting):
                job.notify()

    def _admit(self) -> None:
        while job := self._waiting.first():
            batch = [*self._running, job]
            if self._running and (
                sum(len(member.rows) for member in batch) > self._config.max_batch
                or sum(member.cache_bytes for member in batch) > self._config.cache_mb * 2**20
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
        rows = _pick([row for job in jobs for row in job.rows if not row.finish])
        started = time.perf_counter()
        try:
            await asyncio.get_running_loop().run_in_executor(self._worker, _forward, model, rows)
        except Exception:
            log.exception("A step of %s failed, and with it %d jobs", model.info.label, len(jobs))
            for job in jobs:
                job.end(failed=True)
        used[model] += time.perf_counter() - started


async def _let_the_loop_catch_up() -> None:
    """Hold the next step, for up to a second, while the event loop is behind.

    A step takes every core, and in a burst each interaction has only three seconds to be acknowledged.
    """
    started = turn = time.perf_counter()
    while turn - started < 1:
        await asyncio.sleep(0)
        before, turn = turn, time.perf_counter()
        if turn - before < _CALM_TURN_SECONDS:
            return


def _pick(rows: list[Row]) -> list[Row]:
    """Choose a step's rows: all that are writing, and those readers of a prompt whose turn it is."""
    picked = [row for row in rows if row.next_size == 1]
    writing, room = bool(picked), _STEP_TOKENS
    # A first chunk goes before a later one, so that a short prompt never queues behind long ones.
    for row in sorted((row for row in rows if row.next_size > 1), key=lambda row: row.context.end > 0):
        row.rest -= 1
        if row.next_size <= room and (row.rest <= 0 or not writing):
            room -= row.next_size
            row.rest = row.next_size // _READING_PACE
            picked.append(row)
    return picked


def _forward(model: Model, rows: list[Row]) -> None:
    logits = model.forward([row.advance() for row in rows])
    for row in rows:
        wanted = row.context.wanted
        row.accept(logits[:wanted])
        logits = logits[wanted:]

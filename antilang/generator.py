"""The generator: several models that many people share, on an event loop."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Self, TypeVar

from antilang import requesting
from antilang.engine import Job, Model, Scheduler
from antilang.engine.loading import HUB_IDS
from antilang.errors import UserError
from antilang.generation import Finish, Request
from antilang.model_info import ModelInfo
from antilang.samplers import Sampler
from antilang.settings import EngineSettings, Limits

_T = TypeVar("_T")


class Generator:
    """The asynchronous way in to the engine. Without `models`, await `load` before anything else."""

    def __init__(self, settings: EngineSettings, limits: Limits, models: Sequence[Model] = ()) -> None:
        self.limits = limits
        self._scheduler = Scheduler(settings, models)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._scheduler.close()

    async def load(self) -> None:
        await self._scheduler.load()

    async def stop_all(self) -> None:
        """Refuse new jobs, and end the others with what they have."""
        await self._scheduler.stop_all()

    def submit(self, requests: Sequence[Request], group: Hashable = None, resume_key: Hashable = None) -> Job:
        """Queue requests as one job, or refuse at once. Groups take turns in the queue.

        Lone requests with the same `resume_key` pass their attention cache on, while there is memory for it. That
        changes the rounding, so it is not for a result that a seed must replay.
        """
        return self._scheduler.submit(tuple(requests), group, resume_key)

    async def run_between_steps(self, work: Callable[[], _T], group: Hashable = None) -> _T:
        """Run other costly work where it cannot fight the model for the processor. Groups take turns."""
        return await self._scheduler.run_between_steps(work, group)

    def stop(self, job: Job, reason: Finish = Finish.STOPPED) -> None:
        self._scheduler.stop(job, reason)

    def place(self, job: Job) -> int | None:
        """Return a waiting job's place in the queue, from 1."""
        return self._scheduler.place(job)

    @property
    def backlog(self) -> tuple[int, int]:
        """How many jobs are running, and how many wait."""
        return self._scheduler.backlog

    @property
    def models(self) -> list[ModelInfo]:
        """The offered models, the default first."""
        return [model.info for model in self._scheduler.models.values()]

    def model(self, name: str) -> ModelInfo:
        short_for = HUB_IDS.get(name.strip().lower())
        for model in self.models:
            if name.strip().casefold() in (model.name.casefold(), model.label.casefold()) or short_for == model.name:
                return model
        raise UserError(f"That model is not offered. Choose from: {', '.join(m.label for m in self.models)}.")

    def requests(
        self, model: ModelInfo, prompt: str, samplers: Sequence[Sampler], max_new_tokens: int, seed: int | None
    ) -> tuple[Request, ...]:
        """Make a request for each sampler, within the limits. They share the seed."""
        limits = self.limits
        if not 1 <= max_new_tokens <= limits.new_tokens:
            raise UserError(f"max_new_tokens must be between 1 and {min(limits.new_tokens, model.context_length):,}.")
        if len(prompt) > limits.prompt_chars:
            raise UserError(f"The prompt has {len(prompt):,} characters. The limit is {limits.prompt_chars:,}.")
        return requesting.sampling(self._scheduler.models[model.name], prompt, samplers, max_new_tokens, seed)

    def scoring(self, model: ModelInfo, text: str | Sequence[int], prompt: str = "") -> Request:
        return requesting.scoring(self._scheduler.models[model.name], text, prompt)

    def versus(self, request: Request, other: ModelInfo) -> Request:
        """Make the same request of another model."""
        if other == request.model:
            raise UserError(f"versus must be another model than {other.label}.")
        prompt = request.prompt.raw.decode()
        return self.requests(other, prompt, [request.sampler], request.max_new_tokens, request.seed)[0]

    async def neighbours(self, model: ModelInfo, token_id: int, group: Hashable = None) -> list[int]:
        """Return the tokens whose embeddings are nearest to a token's, the nearest first."""
        return await self.run_between_steps(partial(self._scheduler.models[model.name].neighbours, token_id), group)

    def checked(self, request: Request) -> Request:
        """Refuse a request that its model cannot run. Otherwise return it, bound to the model as now loaded."""
        offered = self._scheduler.models.get(request.model.name)
        if offered is None or offered.info.pieces != request.model.pieces:
            raise UserError(f"This was made with {request.model.label}, which is no longer offered.")
        return requesting.checked(replace(request, model=offered.info))

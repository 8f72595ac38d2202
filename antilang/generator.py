"""The generator: it turns typed text into checked requests, and runs them on the engine."""

import re
import secrets
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Self, TypeVar

from antilang.engine import Job, Model, Scheduler
from antilang.engine.loading import HUB_IDS
from antilang.engine.models.interface import HasEmbeddings
from antilang.errors import UserError
from antilang.generation import MAX_SEED, Finish, Prompt, Request
from antilang.model_info import ModelInfo
from antilang.samplers import Sampler
from antilang.settings import EngineSettings, Limits

_T = TypeVar("_T")

_NEIGHBOURS = 5


def default_tokens(samplers: Sequence[Sampler]) -> int:
    """The two halves of a comparison share the default length."""
    return samplers[0].default_length // len(samplers)


def new_seed() -> int:
    """Pick a seed that is short enough to retype."""
    return secrets.randbelow(10**9)


def well_formed(text: str) -> str:
    """Replace lone surrogates, which cannot be encoded as UTF-8."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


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
        """Make a request for each sampler. They share the seed, so either half of a comparison replays alone."""
        limit = self.limits.new_tokens
        if not 1 <= max_new_tokens <= limit:
            raise UserError(f"max_new_tokens must be between 1 and {min(limit, model.context_length):,}.")
        if seed is not None and not 0 <= seed <= MAX_SEED:
            raise UserError(f"The seed must be between 0 and {MAX_SEED}.")
        first = Request(
            model, self._prompt(model, prompt), samplers[0], new_seed() if seed is None else seed, max_new_tokens
        )
        return tuple(
            self.checked(replace(first, sampler=sampler.for_text(model, max_new_tokens))) for sampler in samplers
        )

    def scoring(self, model: ModelInfo, text: str | Sequence[int], prompt: str = "") -> Request:
        """Make the request that annotates a given text, or given token ids."""
        if isinstance(text, str):
            tokens = self._scheduler.models[model.name].encode(well_formed(text), continuing=bool(prompt))
        elif all(0 <= token_id < model.size for token_id in text):
            tokens = [(token_id, model.pieces[token_id]) for token_id in text]
        else:
            raise UserError(f"{model.label}'s token ids run from 0 to {model.size - 1}.")
        if not tokens:
            raise UserError("There is no text to score.")
        ids, pieces = zip(*tokens, strict=True)
        return self.checked(Request(model, self._prompt(model, prompt), chosen=ids, scored_pieces=pieces))

    def from_start(self, request: Request) -> Request:
        """Put the start token before the prompt, as in training. A model's very first position predicts poorly."""
        prompt, start_id = request.prompt, request.model.start_id
        if start_id is None or prompt.ids[0] == start_id:
            return request
        return self.checked(replace(request, prompt=Prompt(prompt.raw, (start_id, *prompt.ids))))

    def versus(self, request: Request, other: ModelInfo) -> Request:
        """Make the same request of another model."""
        if other == request.model:
            raise UserError(f"versus must be another model than {other.label}.")
        prompt = request.prompt.raw.decode()
        return self.requests(other, prompt, [request.sampler], request.max_new_tokens, request.seed)[0]

    def split(self, model: ModelInfo, text: str) -> list[int]:
        return [token_id for token_id, _ in self._scheduler.models[model.name].encode(well_formed(text))]

    async def neighbours(self, model: ModelInfo, token_id: int, group: Hashable = None) -> list[int]:
        """Return the tokens whose embeddings are nearest to a token's, the nearest first."""
        found = self._scheduler.models[model.name]
        if not isinstance(found, HasEmbeddings):
            return []
        return await self.run_between_steps(partial(found.neighbours, token_id, _NEIGHBOURS), group)

    def checked(self, request: Request) -> Request:
        """Refuse a request that its model cannot run. Otherwise return it, bound to the model as now loaded."""
        offered = self._scheduler.models.get(request.model.name)
        if offered is None or offered.info.pieces != request.model.pieces:
            raise UserError(f"This was made with {request.model.label}, which is no longer offered.")
        model = offered.info
        request.sampler.check(model)
        if request.length > model.context_length:
            raise UserError(_too_long(request, model))
        return replace(request, model=model)

    def _prompt(self, model: ModelInfo, text: str) -> Prompt:
        if len(text) > self.limits.prompt_chars:
            raise UserError(f"The prompt has {len(text):,} characters. The limit is {self.limits.prompt_chars:,}.")
        text = well_formed(text)
        ids = (*self._scheduler.models[model.name].prefix_ids, *self.split(model, text))
        # A model cannot run on nothing. One without a start token gets its last row, which for the toy is "unknown".
        return Prompt(text.encode(), ids or (len(model.pieces) - 1 if model.start_id is None else model.start_id,))


def _too_long(request: Request, model: ModelInfo) -> str:
    used = request.length - request.max_new_tokens
    facts = f"This text is {used:,} tokens long, and {model.label} can hold {model.context_length:,}"
    if used >= model.context_length:
        return f"{facts}, so there is no room for more. Start from a shorter text."
    return f"{facts}. Ask for at most {model.context_length - used:,} new tokens, or shorten the text."

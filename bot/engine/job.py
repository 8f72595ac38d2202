"""A job: requests that join and leave the batch together, and the progress of each."""

import asyncio
import random
from collections.abc import AsyncIterator, Hashable, Sequence

from bot.engine.annotation import annotate, describe
from bot.engine.model import Context, Logits, Model
from bot.engine.sampling import draw
from bot.errors import UserError
from bot.types import Distribution, Finish, Generation, Normal, Request, Token

CHUNK = 64
"""The most tokens that a row reads in one step. Fixed, because rounding depends on where chunks end."""


class Row:
    """One request's state. Only the worker thread changes it while a step is under way."""

    def __init__(self, model: Model, request: Request) -> None:
        self.request = request
        self.context = Context([*request.prompt.ids, *request.chosen], request.length)
        self.tokens: list[Token] = []
        self.finish: Finish | None = None
        self.outlook: Distribution | None = None
        """What could come next, if the request draws nothing."""
        self.rest = 0
        """Steps to sit out before the next chunk; the scheduler's."""
        self._model = model
        self._random = random.Random(request.seed)

    @property
    def next_size(self) -> int:
        return min(CHUNK, len(self.context.ids) - self.context.end)

    def advance(self) -> Context:
        """Move the context on to the next step's tokens."""
        context = self.context
        context.start, context.end = context.end, context.end + self.next_size
        context.wanted = max(0, context.end - max(context.start, len(self.request.prompt.ids) - 1))
        return context

    def accept(self, logits: Logits) -> None:
        """Annotate the chosen tokens that these logits predict, and draw one if they have run out."""
        ids, request = self.context.ids, self.request
        for position, row in enumerate(logits, self.context.end - len(logits)):
            backoff = self._model.backoff(ids, position)
            if position + 1 < len(ids):
                self.tokens.append(annotate(row, ids[position + 1], None, backoff))
            elif request.max_new_tokens:
                token_id, chance = draw(row, request.sampler, self._random.random())
                if token_id == request.model.end_id and isinstance(request.sampler, Normal):
                    self.finish = Finish.END_OF_TEXT
                    return
                self.tokens.append(annotate(row, token_id, chance, backoff))
                ids.append(token_id)
                if len(ids) == request.length:
                    self.finish = Finish.LENGTH
            else:
                if isinstance(request.sampler, Normal):
                    self.outlook = describe(row, request.sampler, backoff, counted=request.model.counts_words)
                self.finish = Finish.LENGTH


class Job:
    """The handle on submitted requests."""

    def __init__(self, model: Model, requests: Sequence[Request], group: Hashable) -> None:
        self.model = model
        self.group = group
        self.rows = [Row(model, request) for request in requests]
        self.cache_bytes = model.cache_bytes_per_token * sum(request.length for request in requests)
        self.stop_reason: Finish | None = None
        self._failed = False
        self._ended = asyncio.Event()
        self._stepped = asyncio.Event()

    @property
    def done(self) -> bool:
        return self._ended.is_set()

    @property
    def generations(self) -> tuple[Generation, ...]:
        """The texts as far as they have got."""
        return tuple(Generation(row.request, tuple(row.tokens), row.finish) for row in self.rows)

    async def steps(self) -> AsyncIterator[None]:
        """Yield after steps of the engine until the job is done. A slow reader skips steps."""
        while not self.done:
            await self._stepped.wait()
            self._stepped.clear()
            if not self.done:
                yield

    async def result(self) -> tuple[Generation, ...]:
        await self._ended.wait()
        if self._failed:
            raise UserError("The model hit an error while it worked on this. Please try again.")
        return self.generations

    def notify(self) -> None:
        self._stepped.set()

    def end(self, *, failed: bool = False) -> None:
        for row in self.rows:
            row.finish = row.finish or self.stop_reason
            row.context.cache = None
        self._failed = failed
        self._ended.set()
        self.notify()

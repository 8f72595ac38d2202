"""A job: requests that join and leave the batch together."""

import asyncio
from collections.abc import AsyncIterator, Hashable

from antilang.distribution import NextToken
from antilang.engine.sequence import Sequence
from antilang.errors import UserError
from antilang.generation import Finish, Generation

_ROOM_TO_RESUME = 128
"""How many tokens a text can grow by before its kept cache is too small."""


class Job:
    """Submitted requests: watch their progress, or await their result."""

    def __init__(self, sequences: list[Sequence], group: Hashable, resume_key: Hashable = None) -> None:
        self.sequences = sequences
        self.group = group
        self.resume_key = resume_key
        if resume_key is not None:
            context, model = sequences[0].context, sequences[0].request.model
            context.capacity = min(context.capacity + _ROOM_TO_RESUME, model.context_length)
        self.stop_reason: Finish | None = None
        self._failed = False
        self._ended = asyncio.Event()
        self._stepped = asyncio.Event()

    @property
    def cache_bytes(self) -> int:
        return sum(each.cache_bytes for each in self.sequences)

    @property
    def done(self) -> bool:
        return self._ended.is_set()

    @property
    def generations(self) -> tuple[Generation, ...]:
        """The texts as far as they have got."""
        return tuple(sequence.generation for sequence in self.sequences)

    async def steps(self) -> AsyncIterator[None]:
        """Yield after steps of the engine until the job is done. A slow reader skips steps."""
        while not self.done:
            await self._stepped.wait()
            self._stepped.clear()
            if not self.done:
                yield

    async def wait(self) -> None:
        await self._ended.wait()

    async def result(self) -> tuple[Generation, ...]:
        await self.wait()
        if self._failed:
            raise UserError("The model hit an error while it worked on this. Please try again.")
        return self.generations

    def next_token(self) -> NextToken:
        """Give the model's prediction, for a finished job of one request that drew nothing."""
        (sequence,) = self.sequences
        assert sequence.next_logits is not None
        context = sequence.context
        return NextToken(
            sequence.model.info, sequence.next_logits, context.logit_offset, sequence.backoff(context.end - 1)
        )

    def notify(self) -> None:
        self._stepped.set()

    def end(self, *, failed: bool = False) -> None:
        for sequence in self.sequences:
            sequence.finish = sequence.finish or self.stop_reason
            sequence.context.cache = None
        self._failed = failed
        self._ended.set()
        self.notify()

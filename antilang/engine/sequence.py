"""One request on its way through the engine."""

import random

from antilang.engine.annotation import annotate
from antilang.engine.models.interface import BacksOff, Context, Model
from antilang.generation import Backoff, Finish, Generation, Request, Token
from antilang.logits import Logits
from antilang.samplers import Step

PREFILL_CHUNK = 64
"""The most prompt tokens that a sequence takes in one step. Fixed, because rounding depends on where chunks end."""

PREFILL_TOKENS_A_STEP = 4 * PREFILL_CHUNK
"""The most prompt tokens in one step, which bounds its memory and how long stopping waits."""


class Sequence:
    """One request's state. Only the thread that runs a step changes it meanwhile."""

    def __init__(self, model: Model, request: Request) -> None:
        self.model = model
        self.request = request
        self.context = Context([*request.prompt.ids, *request.chosen], request.length)
        self.tokens: list[Token] = []
        self.finish: Finish | None = None
        self.next_logits: Logits | None = None
        """The logits after the last token. They are kept only for a request that draws nothing."""
        self.steps_to_skip = 0
        """Set by the scheduler: steps before the next prefill chunk, so that a long prompt does not slow others."""
        self._backs_off = model if isinstance(model, BacksOff) else None
        self._random = random.Random(request.seed)

    @property
    def generation(self) -> Generation:
        """The text as far as it has got."""
        return Generation(self.request, tuple(self.tokens), self.finish)

    @property
    def cache_bytes(self) -> int:
        return self.model.cache_bytes_per_token * self.context.capacity

    @property
    def next_size(self) -> int:
        """How many tokens its next step takes: 1 when it decodes, and more during prefill."""
        return min(PREFILL_CHUNK, len(self.context.ids) - self.context.end)

    def advance(self) -> Context:
        """Move the context on to the next step's tokens."""
        context = self.context
        context.start, context.end = context.end, context.end + self.next_size
        context.wanted = max(0, context.end - max(context.start, len(self.request.prompt.ids) - 1))
        return context

    def accept(self, logits: Logits) -> None:
        """Annotate the chosen tokens that these logits predict. After the last of them, draw a token."""
        ids = self.context.ids
        for position, row in enumerate(logits, self.context.end - len(logits)):
            if position + 1 < len(ids):
                self.tokens.append(
                    annotate(row, self.request.model.size, ids[position + 1], None, self.backoff(position))
                )
            elif self.request.max_new_tokens:
                self._draw(row, position)
            else:
                self.next_logits, self.finish = row.copy(), Finish.LENGTH

    def backoff(self, position: int) -> Backoff:
        return self._backs_off.backoff(self.context.ids, position) if self._backs_off else Backoff.NONE

    def _draw(self, logits: Logits, position: int) -> None:
        request = self.request
        token_id, chance = request.sampler.draw(
            logits[: request.model.size], Step(request.model, len(self.tokens)), self._random.random()
        )
        if token_id in request.model.end_ids and request.sampler.stops_at_end_of_text:
            self.finish = Finish.END_OF_TEXT
            return
        self.tokens.append(annotate(logits, request.model.size, token_id, chance, self.backoff(position)))
        self.context.ids.append(token_id)
        if len(self.context.ids) == request.length:
            self.finish = Finish.LENGTH


def step(model: Model, sequences: list[Sequence]) -> None:
    """Run one forward pass for all the sequences together, and hand each its logits."""
    logits = model.forward([sequence.advance() for sequence in sequences])
    for sequence in sequences:
        wanted = sequence.context.wanted
        sequence.accept(logits[:wanted])
        logits = logits[wanted:]

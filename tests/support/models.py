"""Stand-ins and shorthands for tests where the model's weights do not matter."""

import math
import time

from antilang.engine.models.toy import ToyModel
from antilang.generation import Alternative, Finish, Generation, Prompt, Request, Token
from antilang.samplers import BottomK


class Altered(ToyModel):
    """The toy model, but it can be slow, fails while `broken` is set, and counts its steps."""

    def __init__(self, seconds=0.0):
        super().__init__()
        self.seconds = seconds
        self.broken = False
        self.batches = []

    def forward(self, contexts):
        self.batches.append([context.end - context.start for context in contexts])
        time.sleep(self.seconds)
        if self.broken:
            raise RuntimeError("a fault inside the step")
        return super().forward(contexts)


class WordSpotter:
    """Stands in for the classifier where only the logic around it matters: it flags the word "nasty"."""

    def __init__(self):
        self.word = "nasty"
        self.broken = False

    def __call__(self, passages):
        if self.broken:
            raise RuntimeError("a fault inside the classifier")
        return [float(self.word in passage) for passage in passages]


def request(model, ids=(1, 2, 3), sampler=None, tokens=5, seed=0, chosen=()):
    prompt = Prompt(b"", ()).extended(model.info, tuple(ids))
    return Request(model.info, prompt, sampler or BottomK(), seed, tokens, tuple(chosen))


def written(model, text="", prompt="Hi", ids=None, sampler=None, logprob=-18.0):
    """Make a generation with a given text, as if the model had written it."""
    ids = [token_id for token_id, _ in model.encode(text)] if ids is None else ids
    others = tuple(Alternative(i, logprob) for i in dict.fromkeys([*ids, 0, 1, 2, 3, 4]))[:5]
    tokens = tuple(Token(i, logprob, 50_000, 3, math.ldexp(1, -2), others, others) for i in ids)
    context = Prompt(prompt.encode(), tuple(token_id for token_id, _ in model.encode(prompt)) or (0,))
    return Generation(Request(model.info, context, sampler or BottomK(), 7, len(ids) or 1), tokens, Finish.LENGTH)


async def write(generator, model, prompt, sampler, tokens=5, seed=0):
    (generation,) = await generator.submit(generator.requests(model.info, prompt, [sampler], tokens, seed)).result()
    return generation

"""Where a token stands in the model's raw distribution."""

import numpy as np

from antilang.generation import ALTERNATIVES, Alternative, Backoff, Token
from antilang.logits import Ids, Logits, highest, log_softmax, lowest


def annotate(logits: Logits, size: int, token_id: int, chance: float | None, backoff: Backoff) -> Token:
    """Describe one token. Every number is a float32, so four bytes store it exactly.

    Logits past `size` belong to no token. They count in softmax's sum, as in transformers, and nowhere else.
    """
    logprobs, logit = log_softmax(logits), logits[token_id]
    logits = logits[:size]

    def alternatives(ids: Ids) -> tuple[Alternative, ...]:
        return tuple(map(Alternative, ids.tolist(), logprobs[ids].tolist()))

    return Token(
        id=token_id,
        logprob=float(logprobs[token_id]),
        rank=1 + int(np.count_nonzero(logits > logit)),
        rank_from_bottom=1 + int(np.count_nonzero((logits < logit) & (logits > -np.inf))),
        chance=None if chance is None else float(np.float32(chance)),
        likeliest=alternatives(highest(logits, ALTERNATIVES)),
        unlikeliest=alternatives(lowest(logits, ALTERNATIVES)),
        backoff=backoff,
    )

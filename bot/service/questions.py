"""Choosing the options of a fair question."""

import math
import random
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from antilang.distribution import NextToken
from antilang.errors import UserError
from antilang.generation import Alternative
from bot.domain.games import OPTIONS
from bot.safety.masking import Mask
from bot.safety.self_harm import mentions_self_harm

_READABLE = re.compile(rb" (?:[A-Za-z][a-z]{1,14}|a|I)")
_CONSIDERED = 5000
_SPREAD = 4
"""Each option is at least this many times less likely than the one before."""


def choose_options(prediction: NextToken, text: str, mask: Mask, *, least_likely: bool) -> tuple[Alternative, ...]:
    """Pick four words, in a random order. One is the model's likeliest word, and the odds fall steeply from there."""
    model, options = prediction.model, list[Alternative]()

    def fit(candidates: Iterable[tuple[int, float]]) -> Iterator[Alternative]:
        for token_id, logprob in candidates:
            word = model.pieces[token_id]
            is_new = word.lower() not in (model.pieces[option.id].lower() for option in options)
            if _READABLE.fullmatch(word) and is_new and _is_harmless(text, word.decode(), mask):
                yield Alternative(token_id, logprob)

    ranked, below = prediction.ranked(_CONSIDERED), math.inf
    while len(options) < OPTIONS and (found := [*islice(fit(each for each in ranked if each[1] <= below), 5)]):
        options.append(random.choice(found) if options else found[0])
        below = options[-1].logprob - math.log(_SPREAD)

    # The toy model rules most words out. Those make fair wrong answers, but all tie for the least likely.
    if options and model.counts_words and not least_likely:
        never = [(i, -math.inf) for i in {*range(model.size)} - {i for i, _ in ranked}]
        options += islice(fit(random.sample(never, len(never))), OPTIONS - len(options))
    if len(options) < OPTIONS:
        raise UserError(f"{model.title} has too few next words here for a fair question. Try another text or model.")
    return tuple(random.sample(options, OPTIONS))


def _is_harmless(text: str, word: str, mask: Mask) -> bool:
    return mask(word) == word and not mentions_self_harm(text[-80:] + word)

import math
from collections import Counter
from importlib.resources import files

import pytest

from antilang.generation import Backoff
from antilang.samplers import BottomK, Normal
from tests.support.models import write

STORY = files("antilang.engine.models").joinpath("story.txt").read_text().lower()
WORDS = STORY.replace(".", " .").replace(",", " ,").replace("?", " ?").split()


def followers(*before):
    return Counter(
        WORDS[i] for i in range(len(WORDS)) if tuple(WORDS[i - n] for n in range(len(before), 0, -1)) == before
    )


@pytest.mark.parametrize(
    ("prompt", "before", "backoff"),
    [
        ("The ROBOT", ("the", "robot"), Backoff.NONE),
        ("zebra went", ("went",), Backoff.LAST_WORD),
        ("fish robot", ("robot",), Backoff.LAST_WORD),
        ("the zebra", (), Backoff.ALL_WORDS),
        ("", (), Backoff.ALL_WORDS),
    ],
)
async def test_softmax_gives_back_the_plain_shares(generator, toy, prompt, before, backoff):
    counts = followers(*before)
    (token,) = (await write(generator, toy, prompt, Normal(1, 0, 1), 1)).tokens
    assert token.backoff is backoff
    for each in (token, *token.likeliest, *token.unlikeliest):
        word = toy.info.pieces[each.id].decode().strip()
        assert math.exp(each.logprob) == pytest.approx(counts[word] / counts.total(), rel=1e-5)


async def test_bottom_k_draws_only_words_that_were_seen(generator, toy):
    generation = await write(generator, toy, "The robot", BottomK(100), 200)
    assert all(math.isfinite(token.logprob) for token in generation.tokens)


async def test_greedy_goes_round_in_circles(generator, toy):
    generation = await write(generator, toy, "The robot", Normal(0), 45)
    assert generation.raw.count(b"went to the boat and asked for a fish.") == 3

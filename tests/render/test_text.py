import math

import pytest

from antilang.render.decoding import decode_masked, unmasked
from antilang.render.heatmap import chips
from antilang.render.odds import odds, percent, short_odds
from antilang.render.text import decode, visible
from antilang.samplers import Normal
from bot.safety.masking import Mask
from cogs.ui.captions import body
from cogs.ui.markdown import code_block
from tests.support.models import written


@pytest.mark.parametrize(
    ("one_in", "long", "short"),
    [
        (1, "1 in 1", "1"),
        (9.04, "1 in 9", "9"),
        (99.7, "1 in 100", "100"),
        (1234, "1 in 1,200", "1.2k"),
        (999_999, "1 in 1 million", "1M"),
        (84_321_000, "1 in 84 million", "84M"),
        (3.2e12, "1 in 3.2 trillion", "3.2T"),
        (3.2e45, "1 in 3.2×10⁴⁵", "3e45"),
        (math.inf, "never", "never"),
    ],
)
def test_odds_have_two_significant_digits(one_in, long, short):
    assert (odds(-math.log(one_in)), short_odds(-math.log(one_in))) == (long, short)


def test_a_percentage_never_rounds_to_none_or_all():
    assert [percent(x) for x in (0, 1e-9, 0.083, 0.08, 0.9999, 1)] == ["0%", "<0.1%", "8.3%", "8%", ">99%", "100%"]


def test_what_cannot_be_printed_is_spelled_out():
    raw = b"a\x00\r\n\x1b[1m\xa9\xb6" + "\u202ee\u0301🤗".encode()
    assert visible(decode(raw)) == "a‹00›‹0D›\n‹1B›[1m‹A9 B6›‹U+202E›e\u0301🤗"


@pytest.mark.parametrize("run", range(1, 7))
def test_backticks_cannot_close_the_block(run):
    assert code_block(f"{'`' * run}x{'`' * run}").count("``") == 2


def test_tokens_that_make_one_character_share_a_chip(gpt2):
    generation = written(gpt2, " 🤗 it’s")
    shown = list(chips(generation, decode_masked(generation, unmasked)))
    assert [text for _, text, _ in shown] == [" 🤗", " it", "’", "s"]
    assert sum(logprob for *_, logprob in shown) == -18 * len(generation.tokens)


@pytest.mark.parametrize(("text", "shown"), [("\n\n\n", "↵↵↵"), ("", "(nothing)")])
def test_blank_output_is_visible(gpt2, text, shown):
    assert shown in body([written(gpt2, text, prompt="")], unmasked)[0]


def test_a_long_prompt_leaves_room_for_what_was_written(gpt2):
    text, cut = body([written(gpt2, " the end", prompt="word " * 400)], unmasked)
    assert cut
    assert "word  the end" in text
    assert len(text) < 600


def test_masking_spans_tokens_and_the_end_of_the_prompt(gpt2):
    ids = [gpt2.encode(part)[0][0] for part in ("u", "ck", " wet", "back")]
    assert decode_masked(written(gpt2, ids=ids, prompt="Oh f"), Mask()).whole == "Oh **** *******"


def test_fragments_that_only_spell_a_word_between_them_are_not_masked(gpt2):
    ids = [gpt2.encode(part)[0][0] for part in (" Sloan", "userc")]
    assert decode_masked(written(gpt2, ids=ids), Mask()).continuation == " Sloanuserc"


def test_a_fragment_is_masked_although_the_next_is_glued_to_it(gpt2):
    ids = [gpt2.encode(part)[0][0] for part in (" cock", "tail")]
    assert decode_masked(written(gpt2, ids=ids), Mask()).continuation == " ****tail"
    assert decode_masked(written(gpt2, ids=ids, sampler=Normal()), Mask()).continuation == " cocktail"

import math

import pytest

from antilang.render.decoding import chips, decode_masked, unmasked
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


@pytest.mark.parametrize(
    "text",
    [
        "Dinner by 👩‍🍳",
        "می‌روم",
        "5\u00a0000\u202f€",
        "🩷",
        "🏳️‍🌈",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    ],
)
def test_joiners_spaces_and_new_emoji_are_shown_as_typed(text):
    assert visible(text) == text


def test_invisible_characters_that_join_nothing_stay_escaped():
    assert visible("\u200da\u200d \u200e\U000e0067") == "‹U+200D›a‹U+200D› ‹U+200E›‹U+E0067›"
    assert "‹U+00A0›·" in code_block("\u00a0 ")


def test_a_result_names_what_it_dug_up_but_nothing_masked_or_charged(gpt2):
    generation = written(
        gpt2, ids=[gpt2.encode(t)[0][0] for t in ("ortunately", "kefeller", "kefeller", " Moroc", " earthqu")]
    )
    assert (
        "**Dug up:** `kefeller` (Rockefeller), `Moroc` (Morocco), `earthqu` (earthquake)"
        in body([generation], unmasked)[0]
    )
    assert "Moroc" not in body([generation], Mask(("morocco",)))[0].partition("Dug up")[2]
    assert "Dug up" not in body([written(gpt2, " the cat")], unmasked)[0]
    assert "Dug up" not in body([written(gpt2, "ogyn")], unmasked)[0]

import io
import itertools
import math

import pytest
from coloraide import Color
from PIL import Image, ImageColor

from antilang.render import canvas, lettering
from antilang.render.colours import colours
from antilang.render.decoding import unmasked
from antilang.render.heatmap import heat_map
from antilang.render.text import decode, one_line
from bot.safety.masking import Mask
from tests.support.models import written


def opened(picture):
    return Image.open(io.BytesIO(picture.png))


SCALE = [colours(-math.log(10) * power / 20) for power in range(12 * 20 + 1)]


@pytest.mark.parametrize(
    ("one_in", "fill"), [(1, "#262b3b"), (10**1.5, "#284399"), (1e8, "#fb9435"), (math.inf, "#ffffff")]
)
def test_a_chip_has_the_colour_of_its_odds(gpt2, one_in, fill):
    image = opened(heat_map([written(gpt2, "word", prompt="", logprob=-math.log(one_in))], unmasked))
    assert (image.width, image.getpixel((27, 49))) == (1000, ImageColor.getrgb(fill))


def test_the_scale_is_continuous_and_its_text_meets_wcag_aa_everywhere():
    assert max(Color(a).delta_e(b, method="2000") for (a, _), (b, _) in itertools.pairwise(SCALE)) < 2
    assert min(Color(fill).contrast(ink) for fill, ink in SCALE) >= 4.5


@pytest.mark.parametrize("eyes", [None, "protan", "deutan", "tritan"])
def test_rarer_is_always_lighter_also_to_the_colour_blind(eyes):
    seen = [Color(fill).filter(eyes) if eyes else Color(fill) for fill, _ in SCALE[::10]]
    assert all(a.luminance() < b.luminance() for a, b in itertools.pairwise(seen))


def drawn(monkeypatch, generation):
    """Return the texts of a heat map's first row, from left to right."""
    calls, text = [], canvas.Canvas.text
    monkeypatch.setattr(canvas.Canvas, "text", lambda *a, **k: calls.append(a[1:4]) or text(*a, **k))
    heat_map([generation], unmasked)
    return [text for _, middle, text in sorted(calls) if middle == calls[0][1]]


@pytest.mark.parametrize("words", ["בוקר טוב לכולם", "صباح الخير يا صديقي"])
@pytest.mark.parametrize("scored", [False, True])
def test_right_to_left_words_stand_whole_and_in_their_order(gpt2, monkeypatch, words, scored):
    generation = written(gpt2, words, prompt="") if scored else written(gpt2, " good day", prompt=words)
    assert drawn(monkeypatch, generation) == ([] if scored else ["good", "day"]) + words.split()[::-1]


def test_an_emoji_or_a_word_of_hindi_is_one_chip(gpt2, monkeypatch):
    assert drawn(monkeypatch, written(gpt2, " 👩‍🍳 किताब ok", prompt="")) == ["👩‍🍳", "किताब", "ok"]


def test_letters_are_shaped_without_any_library_of_the_systems():
    assert canvas.measure("👩‍🍳") == canvas.measure("👩")
    assert canvas.measure("صباح") < 0.85 * sum(map(canvas.measure, "صباح"))
    # The vowel is typed after its consonant, and stands before it.
    consonant, syllable = (lettering._shape(text, 34, False).glyphs for text in ("क", "कि"))
    assert syllable[-1][1] == consonant[0][1]


def test_the_dots_under_an_arabic_letter_stay_inside_a_chip():
    _, top, _, bottom = lettering.stencil("صديقي", 34, False).getbbox()
    assert 34 - 25 <= top < bottom <= 34 + 25


def test_an_image_holds_sixty_tokens_and_later_pages_the_rest(gpt2):
    generation = written(gpt2, " one" * 60 + " two" * 10)
    assert "two" not in heat_map([generation], unmasked).alt
    assert heat_map([generation], unmasked, start=60).alt.count("two") == 10


def test_a_masked_word_is_in_neither_the_image_nor_its_alt_text(gpt2):
    first, second = (heat_map([written(gpt2, word)], Mask()) for word in (" fuck", " shit"))
    assert first == second


def test_the_fonts_draw_all_but_three_of_the_vocabularys_characters(gpt2):
    characters = set(one_line("".join(decode(piece) for piece in gpt2.info.pieces))) - {"↵"}
    assert {c for c in characters if not lettering.has_font(c)} == set("∼►▬")


def test_a_character_without_a_font_is_spelled_out_and_not_a_box(gpt2):
    assert canvas.measure("∼") == canvas.measure("‹U+223C›")


def test_a_token_wider_than_the_image_stays_inside_the_margin(gpt2):
    image = opened(heat_map([written(gpt2, "=" * 128, prompt="W" * 300)], unmasked))
    assert image.crop((980, 0, 1000, image.height)).getcolors() == [(20 * image.height, (22, 23, 28))]


def test_drawing_many_long_words_keeps_little_memory(toy):
    for number in range(60):
        heat_map([written(toy, "cat", prompt=f"{'w' * 3000}{number}")], unmasked)
        canvas.Canvas(100).text(0, 50, f"{number}{'w' * 190}")
    held = sum(image.width * image.height for image in lettering.stencil.cache.values())
    assert 2**20 < held <= 8 * 2**20

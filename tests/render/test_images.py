import io
import math

import pytest
from PIL import Image, ImageColor

from antilang.render import canvas
from antilang.render.decoding import unmasked
from antilang.render.heatmap import colours, heat_map
from antilang.render.text import decode, one_line
from bot.safety.masking import Mask
from tests.support.models import written


def opened(picture):
    return Image.open(io.BytesIO(picture.png))


@pytest.mark.parametrize(
    ("one_in", "fill"),
    [(2, "#2b3245"), (50, "#1c4587"), (1e4, "#6658e0"), (2e7, "#8f2545"), (5e7, "#e2603f"), (5e8, "#ffa42e"),
     (1e10, "#ffec80"), (math.inf, "#ffffff")],
)  # fmt: skip
def test_a_chip_has_its_bands_colour(gpt2, one_in, fill):
    image = opened(heat_map([written(gpt2, "word", prompt="", logprob=-math.log(one_in))], unmasked))
    assert colours(-math.log(one_in))[0] == fill
    assert (image.width, image.getpixel((27, 49))) == (1000, ImageColor.getrgb(fill))


def test_an_image_holds_sixty_tokens_and_later_pages_the_rest(gpt2):
    generation = written(gpt2, " one" * 60 + " two" * 10)
    assert "two" not in heat_map([generation], unmasked).alt
    assert heat_map([generation], unmasked, start=60).alt.count("two") == 10


def test_a_masked_word_is_in_neither_the_image_nor_its_alt_text(gpt2):
    first, second = (heat_map([written(gpt2, word)], Mask()) for word in (" fuck", " shit"))
    assert first == second


def test_the_fonts_draw_all_but_three_of_the_vocabularys_characters(gpt2):
    characters = set(one_line("".join(decode(piece) for piece in gpt2.info.pieces))) - {"↵"}
    assert {c for c in characters if canvas._face_for(c) is None} == set("∼►▬")


def test_a_character_without_a_font_is_spelled_out_and_not_a_box(gpt2):
    assert canvas.measure("∼") == canvas.measure("‹U+223C›")


def test_a_token_wider_than_the_image_stays_inside_the_margin(gpt2):
    image = opened(heat_map([written(gpt2, "=" * 128, prompt="W" * 300)], unmasked))
    assert image.crop((980, 0, 1000, image.height)).getcolors() == [(20 * image.height, (22, 23, 28))]


def test_drawing_many_long_words_keeps_little_memory(toy):
    for number in range(60):
        heat_map([written(toy, "cat", prompt=f"{'w' * 3000}{number}")], unmasked)
        canvas.Canvas(100).text(0, 50, f"{number}{'w' * 190}")
    held = sum(image.width * image.height for image in canvas._glyphs.cache.values())
    assert 2**20 < held <= 8 * 2**20

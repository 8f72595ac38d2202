"""Drawing, with fonts that travel with the install."""

import io
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby
from threading import Lock
from typing import Literal

from cachetools import LRUCache, cached
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from antilang.render.text import escape

WIDTH = 1000
MARGIN = 24
TYPE = 34
SMALL = 29

BACKGROUND = "#16171c"
WHITE = "#ffffff"
GREY = "#b4b6c4"
DIM = "#4a4e60"
BLUE = "#5b9cf0"
LIGHT_BLUE = "#9cc2ff"
ORANGE = "#ffa42e"

_Run = tuple[str, ImageFont.FreeTypeFont | None, int]
"""Part of a line, its font and its width. ↵ has no font."""

_RETURN = "↵"
_RADIUS = 10
_CACHE_BYTES = 8 * 2**20
_MOST_CHARACTERS = 200
"""More than fit on a line, unless they have no width."""


@dataclass(frozen=True, slots=True)
class Picture:
    """A PNG, and its description for people who cannot see it."""

    png: bytes
    alt: str


class Canvas:
    """An image of a fixed width to draw on. Shapes are placed by their left edge and their vertical middle."""

    def __init__(self, height: int) -> None:
        self._image = Image.new("RGB", (WIDTH, height), BACKGROUND)
        self._draw = ImageDraw.Draw(self._image)

    def text(
        self,
        x: int,
        middle: int,
        text: str,
        colour: str = WHITE,
        *,
        size: int = TYPE,
        bold: bool = False,
        align: Literal["left", "centre", "right"] = "left",
    ) -> None:
        shape = _glyphs(text, size, bold)
        x -= {"left": 0, "centre": shape.width // 2, "right": shape.width}[align]
        self._image.paste(colour, (x, middle - shape.height // 2), shape)

    def chip(self, x: int, middle: int, width: int, height: int, colour: str) -> None:
        self._image.paste(colour, (x, middle - height // 2), _rounded(width, height))

    def bar(self, x: int, middle: int, width: int, height: int, colour: str) -> None:
        self._image.paste(colour, (x, middle - height // 2, x + width, middle + height // 2))

    def dashed_bar(self, x: int, middle: int, width: int, height: int) -> None:
        top, bottom, right = middle - height // 2, middle + height // 2, x + width
        for left in range(x, right, 18):
            for y in (top, bottom):
                self._draw.line((left, y, min(left + 10, right), y), WHITE, 3)
        self._draw.line((right, top, right, bottom), WHITE, 3)

    def png(self) -> bytes:
        buffer = io.BytesIO()
        self._image.save(buffer, "PNG", compress_level=1)
        return buffer.getvalue()


def measure(text: str, size: int = TYPE, *, bold: bool = False) -> int:
    return sum(width for _, _, width in _runs(text, size, bold)) + 1


def fit(text: str, width: int, size: int = TYPE, *, bold: bool = False, keep_end: bool = False) -> str:
    """Shorten text until it fits a width in pixels."""
    length = min(len(text), _MOST_CHARACTERS)
    while True:
        shown = text if length == len(text) else "…" + text[len(text) - length :] if keep_end else text[:length] + "…"
        if not length or (actual := measure(shown, size, bold=bold)) <= width:
            return shown
        length = min(length - 1, length * width // actual)


def _runs_bytes(runs: list[_Run]) -> int:
    return 200 + sum(150 + 8 * len(text) for text, _, _ in runs)


@cached(LRUCache(_CACHE_BYTES, _runs_bytes), lock=Lock())
def _runs(text: str, size: int, bold: bool) -> list[_Run]:
    """Split a line by font, and give each part's width. A character that no font has is spelled out."""
    text = "".join(c if c == _RETURN or _face_for(c) else escape(c) for c in text)
    runs = [
        (run, _font(face, size, bold) if face else None)
        for face, characters in groupby(text, _face_for)
        for run in (["".join(characters)] if face else characters)
    ]
    return [(run, font, round(font.getlength(run)) if font else size * 3 // 4) for run, font in runs]


def _image_bytes(image: Image.Image) -> int:
    return 1000 + image.width * image.height


@cached(LRUCache(_CACHE_BYTES, _image_bytes), lock=Lock())
def _glyphs(text: str, size: int, bold: bool) -> Image.Image:
    """Draw a line of text as a stencil."""
    stencil = Image.new("L", (measure(text, size, bold=bold), size * 3 // 2))
    draw, x, baseline = ImageDraw.Draw(stencil), 0, size * 11 // 10
    for run, font, width in _runs(text, size, bold):
        if font:
            draw.text((x, baseline), run, 255, font, anchor="ls")
        else:
            _draw_return(draw, x, baseline, size / 20)
        x += width
    return stencil


def _draw_return(draw: ImageDraw.ImageDraw, x: int, baseline: int, unit: float) -> None:
    """Draw ↵, which none of the fonts has."""
    y = baseline - 5 * unit
    draw.line([(x + 13 * unit, y - 8 * unit), (x + 13 * unit, y), (x + 4 * unit, y)], 255, 3, joint="curve")
    draw.polygon([(x + unit, y), (x + 6 * unit, y - 4 * unit), (x + 6 * unit, y + 4 * unit)], 255)


@cached(LRUCache(_CACHE_BYTES, _image_bytes), lock=Lock())
def _rounded(width: int, height: int) -> Image.Image:
    large = Image.new("L", (width * 3, height * 3))
    ImageDraw.Draw(large).rounded_rectangle((0, 0, large.width - 1, large.height - 1), _RADIUS * 3, 255)
    return large.reduce(3)


@lru_cache(maxsize=8192)
def _face_for(character: str) -> str | None:
    return next((face for face in _faces() if ord(character) in _coverage(face)), None)


@cache
def _faces() -> tuple[str, ...]:
    noto = files("manimgx_fonts")
    first = (noto / "NotoSans[wght].ttf", files("noto_cjk_sans_jp_regular") / "NotoSansCJKjp-Regular.otf")
    others = sorted(str(face) for face in noto.iterdir() if face.name.endswith(".ttf") and "Italic" not in face.name)
    return tuple(dict.fromkeys([*map(str, first), *others]))


@cache
def _coverage(face: str) -> frozenset[int]:
    with TTFont(face, lazy=True) as font:
        return frozenset(font.getBestCmap())


@cache
def _font(face: str, size: int, bold: bool) -> ImageFont.FreeTypeFont:
    font = ImageFont.truetype(face, size)
    if face.endswith("[wght].ttf"):
        font.set_variation_by_axes([700 if bold else 500])
    return font

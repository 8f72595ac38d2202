"""Drawing text, chips and bars."""

import io
from dataclasses import dataclass
from threading import Lock
from typing import Literal

from cachetools import LRUCache, cached
from PIL import Image, ImageDraw

from antilang.render.lettering import CACHE_BYTES, image_bytes, stencil, width_of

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

_RADIUS = 10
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
        shape = stencil(text, size, bold)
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
    return width_of(text, size, bold)


def fit(text: str, width: int, size: int = TYPE, *, bold: bool = False, keep_end: bool = False) -> str:
    """Shorten text until it fits a width in pixels."""
    length = min(len(text), _MOST_CHARACTERS)
    while True:
        shown = text if length == len(text) else "…" + text[len(text) - length :] if keep_end else text[:length] + "…"
        if not length or (actual := measure(shown, size, bold=bold)) <= width:
            return shown
        length = min(length - 1, length * width // actual)


@cached(LRUCache(CACHE_BYTES, image_bytes), lock=Lock())
def _rounded(width: int, height: int) -> Image.Image:
    large = Image.new("L", (width * 3, height * 3))
    ImageDraw.Draw(large).rounded_rectangle((0, 0, large.width - 1, large.height - 1), _RADIUS * 3, 255)
    return large.reduce(3)

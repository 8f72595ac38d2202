"""A line of text as pixels. The fonts and HarfBuzz, which shapes and draws them, both travel with the install."""

import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby
from threading import Lock

import uharfbuzz as hb
from cachetools import LRUCache, cached
from PIL import Image, ImageDraw

from antilang.render.direction import direction, reads_right_to_left, resolve, visual_order
from antilang.render.text import escape

CACHE_BYTES = 8 * 2**20

_RETURN = "↵"
_SUBPIXELS = 64


@dataclass(frozen=True, slots=True)
class _Line:
    width: int
    glyphs: list[tuple[hb.Font, int, float, float]]
    """Each glyph's font, id and place, in pixels from the start of the baseline."""
    returns: list[float]
    """Where to draw ↵, which none of the fonts has."""


def width_of(text: str, size: int, bold: bool) -> int:
    return _shape(text, size, bold).width


def image_bytes(image: Image.Image) -> int:
    return 1000 + image.width * image.height


@cached(LRUCache(CACHE_BYTES, image_bytes), lock=Lock())
def stencil(text: str, size: int, bold: bool) -> Image.Image:
    """Draw a line as a mask. It is twice as high as the type, so that no mark above or below is clipped."""
    line, height = _shape(text, size, bold), 2 * size
    # Arabic hangs lower than Latin, so it is raised to stay inside a chip.
    baseline = round(size * (1.2 if any(unicodedata.bidirectional(c) == "AL" for c in text) else 1.35))
    raster = hb.RasterDraw()
    raster.extents = hb.RasterExtents(0, 0, line.width, height, 0)
    for font, glyph, x, y in line.glyphs:
        raster.transform = (1 / _SUBPIXELS, 0, 0, 1 / _SUBPIXELS, x, height - baseline + y)
        raster.draw_glyph(font, glyph)
    drawn = raster.render()
    image = Image.frombytes("L", (line.width, height), drawn.buffer, "raw", "L", drawn.extents.stride, -1)
    for x in line.returns:
        _draw_return(ImageDraw.Draw(image), x, baseline, size / 20)
    return image


def has_font(character: str) -> bool:
    return character == _RETURN or _is_invisible(character) or _face_for(character) is not None


def _line_bytes(line: _Line) -> int:
    return 500 + 150 * (len(line.glyphs) + len(line.returns))


@cached(LRUCache(CACHE_BYTES, _line_bytes), lock=Lock())
def _shape(text: str, size: int, bold: bool) -> _Line:
    """Place a line's glyphs. A character that no font has is spelled out, never left as a box."""
    right_to_left = reads_right_to_left(text)
    runs = _runs("".join(c if has_font(c) else escape(c) for c in text), right_to_left=right_to_left)
    glyphs, returns, x = [], [], 0.0
    for index in visual_order([backwards for _, _, backwards in runs], right_to_left=right_to_left):
        characters, face, backwards = runs[index]
        if face is None:
            for _ in range(characters.count(_RETURN)):
                returns.append(x)
                x += size * 3 / 4
            continue
        font, buffer = _font(face, size, bold), hb.Buffer()
        buffer.add_str(characters)
        buffer.guess_segment_properties()
        buffer.direction = "rtl" if backwards else "ltr"
        hb.shape(font, buffer)
        for info, place in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True):
            glyphs.append((font, info.codepoint, x + place.x_offset / _SUBPIXELS, place.y_offset / _SUBPIXELS))
            x += place.x_advance / _SUBPIXELS
    return _Line(round(x) + 1, glyphs, returns)


def _runs(text: str, *, right_to_left: bool) -> list[tuple[str, str | None, bool]]:
    """Split a line where its font or direction changes. A joiner or an accent stays with the letter before it."""
    directions = resolve([*map(direction, text)], right_to_left=right_to_left)
    styles: list[tuple[str | None, bool]] = []
    for character, backwards in zip(text, directions, strict=True):
        face = styles[-1][0] if styles else None
        is_accent = unicodedata.category(character).startswith("M") and face and ord(character) in _coverage(face)
        stays = styles and (_is_invisible(character) or is_accent)
        styles.append(styles[-1] if stays else (_face_for(character), backwards))
    grouped = groupby(zip(styles, text, strict=True), lambda pair: pair[0])
    return [("".join(character for _, character in run), face, backwards) for (face, backwards), run in grouped]


def _is_invisible(character: str) -> bool:
    """Whether it only changes how its neighbours look: a joiner, a variation selector or a flag's letter."""
    return unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f"


def _draw_return(draw: ImageDraw.ImageDraw, x: float, baseline: int, unit: float) -> None:
    y = baseline - 5 * unit
    draw.line([(x + 13 * unit, y - 8 * unit), (x + 13 * unit, y), (x + 4 * unit, y)], 255, 3, joint="curve")
    draw.polygon([(x + unit, y), (x + 6 * unit, y - 4 * unit), (x + 6 * unit, y + 4 * unit)], 255)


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
def _open(face: str) -> hb.Face:
    return hb.Face(hb.Blob.from_file_path(face))


@cache
def _coverage(face: str) -> frozenset[int]:
    return frozenset(_open(face).unicodes)


@cache
def _font(face: str, size: int, bold: bool) -> hb.Font:
    font = hb.Font(_open(face))
    font.scale = (size * _SUBPIXELS, size * _SUBPIXELS)
    font.set_variations({"wght": 700 if bold else 500})
    return font

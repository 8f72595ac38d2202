"""The heat map: a chip for each token, coloured by its odds."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from antilang.generation import Generation
from antilang.render import canvas
from antilang.render.canvas import MARGIN, SMALL, WIDTH, Canvas, Picture, fit, measure
from antilang.render.decoding import MaskedText, Masker, decode_masked
from antilang.render.odds import count, odds
from antilang.render.text import clip, clip_start, escape, one_line

PAGE = 60
"""Tokens in one image."""

# Most bottom-5 tokens lie between 1e-9 and 1e-7, so the bands crowd there. They stay apart for the colour-blind.
_LIMITS = {"10": 10, "100": 100, "1M": 1e6, "30M": 3e7, "100M": 1e8, "billion": 1e9, "trillion": 1e12}
_FILLS = ("#2b3245", "#1c4587", "#6658e0", "#8f2545", "#e2603f", "#ffa42e", "#ffec80", "#ffffff")
_LOG_LIMITS = [math.log(limit) for limit in _LIMITS.values()]
_DARK_BANDS = 4

_ROW, _CHIP, _PADDING, _WORD_GAP, _TOKEN_GAP = 57, 50, 8, 14, 3
_HEADING, _LEGEND = 54, 112
_LINE = WIDTH - 2 * MARGIN


@dataclass(frozen=True, slots=True)
class _Item:
    """A word of the prompt, or a chip if it has a log-probability."""

    text: str
    gap: int
    logprob: float | None = None

    @property
    def width(self) -> int:
        return measure(self.text, bold=True) if self.logprob is None else measure(self.text) + 2 * _PADDING


def colours(logprob: float) -> tuple[str, str]:
    """Return the fill for a log-probability, and the ink that reads on it."""
    band = bisect_left(_LOG_LIMITS, -logprob)
    return _FILLS[band], "#ffffff" if band < _DARK_BANDS else "#000000"


def chips(generation: Generation, decoded: MaskedText) -> Iterator[tuple[int, str, float]]:
    """Yield each chip's first index, text and log-probability. Tokens that make one character share a chip."""
    start = 0
    for end, unfinished in enumerate(decoded.unfinished, 1):
        if not unfinished:
            yield (start, "".join(decoded.tokens[start:end]), sum(t.logprob for t in generation.tokens[start:end]))
            start = end


def heat_map(generations: Sequence[Generation], mask: Masker, start: int = 0, size: int = PAGE) -> Picture:
    """Draw `size` tokens from `start` of one generation, or of each half of a comparison."""
    heading_height = _HEADING if len(generations) > 1 else 0
    decoded = [decode_masked(generation, mask) for generation in generations]
    panels = [_wrap(_items(g, s, start, size)) for g, s in zip(generations, decoded, strict=True)]
    sheet = Canvas(MARGIN + sum(len(rows) * _ROW + 16 + heading_height for rows in panels) + _LEGEND)
    y = MARGIN
    for generation, rows in zip(generations, panels, strict=True):
        if heading_height:
            _heading(sheet, y + 20, generation)
            y += _HEADING
        for row in rows:
            for x, item in row:
                _draw(sheet, x, y + _CHIP // 2, item)
            y += _ROW
        y += 16
    _legend(sheet, y)
    alt = " ".join(_alt(g, s, start, size) for g, s in zip(generations, decoded, strict=True))
    return Picture(sheet.png(), f"Heat map of each token's odds. {alt}")


def _items(generation: Generation, decoded: MaskedText, start: int, size: int) -> Iterator[_Item]:
    lead = clip_start(one_line(decoded.prompt + "".join(decoded.tokens[:start])), 70)
    for word in lead.split():
        yield _Item(fit(word, _LINE, bold=True, keep_end=True), 10)
    spaced = lead.endswith(" ")
    for index, text, logprob in chips(generation, decoded):
        if start <= index < start + size:
            label = re.sub(
                "^ +| +$", lambda run: "␣" * len(run[0]), one_line(clip(text.removeprefix(" ") or text, 200))
            )
            if measure(label) <= 1:
                label = "".join(map(escape, label))
            gap = _WORD_GAP if spaced or text.startswith(" ") else _TOKEN_GAP
            yield _Item(fit(label, _LINE - 2 * _PADDING), gap, logprob)
            spaced = False
    if (more := len(generation.tokens) - start - size) > 0:
        yield _Item(f"+{more:,} more", _WORD_GAP)


def _wrap(items: Iterator[_Item]) -> list[list[tuple[int, _Item]]]:
    rows: list[list[tuple[int, _Item]]] = []
    x = WIDTH
    for item in items:
        x += item.gap
        if x + item.width > WIDTH - MARGIN:
            rows.append([])
            x = MARGIN
        rows[-1].append((x, item))
        x += item.width
    return rows


def _draw(sheet: Canvas, x: int, middle: int, item: _Item) -> None:
    if item.logprob is None:
        sheet.text(x, middle, item.text, bold=True)
    else:
        fill, ink = colours(item.logprob)
        sheet.chip(x, middle, item.width, _CHIP, fill)
        sheet.text(x + _PADDING, middle, item.text, ink)


def _heading(sheet: Canvas, middle: int, generation: Generation) -> None:
    colour = canvas.ORANGE if generation.request.sampler.inverted else canvas.LIGHT_BLUE
    sheet.text(MARGIN, middle, generation.request.sampler.name.upper(), colour, size=SMALL + 2, bold=True)
    note = f"typical token: {odds(generation.typical_logprob)}" if generation.tokens else "wrote nothing"
    sheet.text(WIDTH - MARGIN, middle, note, colour, size=SMALL + 2, align="right")


def _legend(sheet: Canvas, top: int) -> None:
    step = _LINE // len(_FILLS)
    sheet.text(MARGIN, top + 14, "expected", canvas.GREY, size=SMALL)
    sheet.text(WIDTH - MARGIN, top + 14, "almost impossible", canvas.GREY, size=SMALL, align="right")
    for band, fill in enumerate(_FILLS):
        sheet.bar(MARGIN + band * step, top + 47, step - 2, 18, fill)
    sheet.text(MARGIN, top + 80, "1 in", canvas.GREY, size=SMALL)
    for band, name in enumerate(_LIMITS, 1):
        sheet.text(MARGIN + band * step, top + 80, name, canvas.GREY, size=SMALL, align="centre")


def _alt(generation: Generation, decoded: MaskedText, start: int, size: int) -> str:
    tokens = generation.tokens[start : start + size]
    if not tokens:
        return "No tokens."
    words = clip(one_line("".join(decoded.tokens[start : start + size])), 300)
    logprobs = [token.logprob for token in tokens]
    return f"{count(len(tokens), 'token')}, from {odds(max(logprobs))} to {odds(min(logprobs))}: {words}"

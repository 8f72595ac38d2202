"""The heat map: a chip for each token, coloured by its odds."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from antilang.generation import Generation, heading
from antilang.render import canvas
from antilang.render.canvas import MARGIN, SMALL, WIDTH, Canvas, Picture, fit, measure
from antilang.render.colours import LAST_POWER, colours
from antilang.render.decoding import MaskedText, Masker, chips, decode_masked, unmasked
from antilang.render.direction import direction, reads_right_to_left, resolve, visual_order
from antilang.render.odds import count, odds
from antilang.render.text import clip, clip_start, escape, one_line

PAGE = 60
"""Tokens in one image."""

_TICKS = {1: "1 in 10", 3: "1 in 1,000", 6: "1 in a million", 9: "1 in a billion"}

_JOINED_SCRIPT = regex.compile(
    r"[\p{Arabic}\p{Hebrew}\p{Syriac}\p{Thaana}\u0900-\u0dff\p{Thai}\p{Lao}\p{Myanmar}\p{Khmer}\u064b-\u065f\u200c\u200d]"
)
"""Scripts whose letters join, stack or run right to left, so that a word cannot be read in pieces."""

_ROW, _CHIP, _PADDING, _WORD_GAP, _TOKEN_GAP = 57, 50, 8, 14, 3
_HEADING, _LEGEND = 54, 116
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


def heat_map(generations: Sequence[Generation], mask: Masker, start: int = 0, size: int = PAGE) -> Picture:
    """Draw `size` tokens from `start` of one generation, or of each half of a comparison."""
    heading_height = _HEADING if len(generations) > 1 else 0
    decoded = [decode_masked(generation, mask) for generation in generations]
    panels = [
        _wrap(_items(g, s, start, size), right_to_left=reads_right_to_left(s.prompt or s.whole[:20]))
        for g, s in zip(generations, decoded, strict=True)
    ]
    sheet = Canvas(MARGIN + sum(len(rows) * _ROW + 16 + heading_height for rows in panels) + _LEGEND)
    y = MARGIN
    for generation, rows in zip(generations, panels, strict=True):
        if heading_height:
            _heading(sheet, y + 20, heading(generation, generations), generation)
            y += _HEADING
        for row in rows:
            for x, item in row:
                _draw(sheet, x, y + _CHIP // 2, item)
            y += _ROW
        y += 16
    _legend(sheet, y)
    alt = " ".join(_alt(g, s, start, size) for g, s in zip(generations, decoded, strict=True))
    return Picture(sheet.png(), f"Heat map of each token's odds. {alt}")


def whole_heat_map(generations: Sequence[Generation]) -> bytes:
    """Draw every token, unmasked, as a PNG."""
    return heat_map(generations, unmasked, size=max(len(generation.tokens) for generation in generations)).png


def _items(generation: Generation, decoded: MaskedText, start: int, size: int) -> Iterator[_Item]:
    lead = clip_start(one_line(decoded.prompt + "".join(decoded.tokens[:start])), 70)
    for word in filter(None, lead.split(" ")):
        yield _Item(fit(word, _LINE, bold=True, keep_end=True), 10)
    spaced = lead.endswith(" ")
    for text, logprob in _joined([chip[1:] for chip in chips(generation, decoded) if start <= chip[0] < start + size]):
        label = one_line(clip(text.removeprefix(" ") or text, 200))
        if measure(label) <= 1:
            label = "".join(map(escape, label))
        label = re.sub(r"^\s+|\s+$", lambda run: "␣" * len(run[0]), label)
        gap = _WORD_GAP if spaced or text.startswith(" ") else _TOKEN_GAP
        yield _Item(fit(label, _LINE - 2 * _PADDING), gap, logprob)
        spaced = False
    if (more := len(generation.tokens) - start - size) > 0:
        yield _Item(f"+{more:,} more", _WORD_GAP)


def _joined(parts: list[tuple[str, float]]) -> Iterator[tuple[str, float]]:
    """Join the chips of a word or an emoji that cannot be read in pieces. It takes its parts' average colour."""
    words: list[list[tuple[str, float]]] = []
    for text, logprob in parts:
        last = words[-1][-1][0][-1:] if words else ""
        one_word = _JOINED_SCRIPT.match(last) and _JOINED_SCRIPT.match(text)
        one_character = last.strip() and text and regex.fullmatch(r"\X", last + text[0])
        if one_word or one_character or last == "\u200d":
            words[-1].append((text, logprob))
        else:
            words.append([(text, logprob)])
    for word in words:
        yield "".join(text for text, _ in word), sum(logprob for _, logprob in word) / len(word)


def _wrap(items: Iterator[_Item], *, right_to_left: bool) -> list[list[tuple[int, _Item]]]:
    """Break items into rows, and give each its left edge."""
    rows: list[list[_Item]] = []
    used = _LINE
    for item in items:
        used += item.gap + item.width
        if used > _LINE:
            rows.append([])
            used = item.width
        rows[-1].append(item)
    return [_place(row, right_to_left=right_to_left) for row in rows]


def _place(row: list[_Item], *, right_to_left: bool) -> list[tuple[int, _Item]]:
    directions = resolve([direction(item.text) for item in row], right_to_left=right_to_left)
    order = visual_order(directions, right_to_left=right_to_left)

    def between(earlier: int, later: int) -> int:
        """An item's gap comes before it in the text. A run in the other direction has one at each end."""
        return row[later if directions[later] == right_to_left else earlier + 1].gap

    gaps = [0, *(between(*sorted(pair)) for pair in pairwise(order))]
    placed, x = [], MARGIN + (_LINE - sum(gaps) - sum(item.width for item in row) if right_to_left else 0)
    for index, gap in zip(order, gaps, strict=True):
        placed.append((x + gap, row[index]))
        x += gap + row[index].width
    return placed


def _draw(sheet: Canvas, x: int, middle: int, item: _Item) -> None:
    if item.logprob is None:
        sheet.text(x, middle, item.text, bold=True)
    else:
        fill, ink = colours(item.logprob)
        sheet.chip(x, middle, item.width, _CHIP, fill)
        sheet.text(x + _PADDING, middle, item.text, ink)


def _heading(sheet: Canvas, middle: int, name: str, generation: Generation) -> None:
    colour = canvas.ORANGE if generation.request.sampler.inverted else canvas.LIGHT_BLUE
    sheet.text(
        MARGIN, middle, fit(name.upper(), _LINE // 2 - 40, SMALL + 2, bold=True), colour, size=SMALL + 2, bold=True
    )
    note = f"typical token: {odds(generation.typical_logprob)}" if generation.tokens else "wrote nothing"
    sheet.text(WIDTH - MARGIN, middle, note, colour, size=SMALL + 2, align="right")


def _legend(sheet: Canvas, top: int) -> None:
    sheet.text(MARGIN, top + 14, "the model expected it", canvas.GREY, size=SMALL)
    sheet.text(WIDTH - MARGIN, top + 14, "almost impossible", canvas.GREY, size=SMALL, align="right")
    for x in range(0, _LINE, 4):
        sheet.bar(MARGIN + x, top + 47, 4, 18, colours(-math.log(10) * LAST_POWER * x / _LINE)[0])
    for power, name in _TICKS.items():
        x = MARGIN + _LINE * power // LAST_POWER
        sheet.bar(x - 1, top + 60, 2, 8, canvas.GREY)
        sheet.text(x, top + 84, name, canvas.GREY, size=SMALL, align="centre")


def _alt(generation: Generation, decoded: MaskedText, start: int, size: int) -> str:
    tokens = generation.tokens[start : start + size]
    if not tokens:
        return "No tokens."
    words = clip(one_line("".join(decoded.tokens[start : start + size])), 300)
    logprobs = [token.logprob for token in tokens]
    return f"{count(len(tokens), 'token')}, from {odds(max(logprobs))} to {odds(min(logprobs))}: {words}"

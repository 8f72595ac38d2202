"""The pictures of an `/explore`. A word has one probability in each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from antilang.render import canvas
from antilang.render.canvas import MARGIN, SMALL, WIDTH, Canvas, Picture, fit, measure
from antilang.render.odds import percent
from antilang.render.text import clip

_TOP, _ROW, _BAR = 128, 56, 38
_LABEL_WIDTH = 290


@dataclass(frozen=True, slots=True)
class Bar:
    """One row of a chart. A bar with no length is cut, and one with an outline is set against another value."""

    label: str
    length: float | None
    note: str
    outline: float | None = None
    is_rest: bool = False
    """Whether it stands for all other tokens. It is broken off where it would dwarf the others."""


def bar_chart(title: str, subtitle: str, bars: Sequence[Bar], key: str, fill: str = canvas.BLUE) -> Picture:
    sheet = _sheet(title, subtitle, len(bars) * _ROW + (66 if key else 20))
    labels = [fit(bar.label, _LABEL_WIDTH) for bar in bars]
    left = MARGIN + max(map(measure, labels)) + 18
    room = WIDTH - MARGIN - max(measure(bar.note) for bar in bars) - 26 - left
    longest = max(max(bar.length or 0, bar.outline or 0) for bar in bars if not bar.is_rest) or 1
    y = _TOP + _ROW // 2
    for bar, label in zip(bars, labels, strict=True):
        ink = canvas.GREY if bar.length is None else canvas.WHITE
        sheet.text(left - 18, y, label, ink, align="right")
        if bar.length is not None:
            sheet.bar(
                left, y, max(2, round(min(1, bar.length / longest) * room)), _BAR, canvas.DIM if bar.is_rest else fill
            )
            if bar.length > longest:
                for x in (left + room - 60, left + room - 42):
                    sheet.bar(x, y, 8, _BAR, canvas.BACKGROUND)
        if bar.outline is not None and bar.outline <= longest:
            sheet.dashed_bar(left, y, round(bar.outline / longest * room), _BAR + 4)
        sheet.text(WIDTH - MARGIN, y, bar.note, ink, align="right")
        y += _ROW
    if key:
        sheet.text(MARGIN, y + 4, key, canvas.GREY, size=SMALL)
    return Picture(sheet.png(), f"{subtitle}. " + "; ".join(f"{clip(bar.label, 40)}: {bar.note}" for bar in bars))


def grid(title: str, subtitle: str, labels: Sequence[str], columns: Mapping[str, Sequence[float | None]]) -> Picture:
    """Draw a column of small bars for each heading, all on one scale from 0 to 100%."""
    sheet = _sheet(title, subtitle, (len(labels) + 1) * _ROW + 20)
    shown = [fit(label, 200) for label in labels]
    left = MARGIN + max(map(measure, shown)) + 18
    width = (WIDTH - MARGIN - left + 12) // len(columns)
    for row, label in enumerate(shown, 1):
        sheet.text(left - 18, _TOP + _ROW // 2 + row * _ROW, label, align="right")
    for x, (heading, chances) in zip(range(left, WIDTH, width), columns.items(), strict=False):
        sheet.text(x + 8, _TOP + _ROW // 2, heading, bold=True)
        for row, chance in enumerate(chances, 1):
            y = _TOP + _ROW // 2 + row * _ROW
            sheet.bar(x, y, width - 12, _BAR + 6, "#262b3b")
            if chance is not None:
                sheet.bar(x, y, max(2, round(chance * (width - 12))), _BAR + 6, "#2f62b8")
            sheet.text(x + 8, y, chance_or_cut(chance), canvas.GREY if chance is None else canvas.WHITE, size=SMALL)
    rows = (
        f"{clip(label, 30)}: {', '.join(chance_or_cut(each[row]) for each in columns.values())}"
        for row, label in enumerate(labels)
    )
    return Picture(sheet.png(), f"{subtitle}: {', '.join(columns)}. {'; '.join(rows)}")


def chance_or_cut(chance: float | None) -> str:
    return "cut" if chance is None else percent(chance)


def _sheet(title: str, subtitle: str, height: int) -> Canvas:
    sheet = Canvas(_TOP + height)
    sheet.text(MARGIN, 42, fit(title, WIDTH - 2 * MARGIN, 38, bold=True, keep_end=True), size=38, bold=True)
    sheet.text(MARGIN, 92, fit(subtitle, WIDTH - 2 * MARGIN, SMALL + 2), canvas.GREY, size=SMALL + 2)
    return sheet

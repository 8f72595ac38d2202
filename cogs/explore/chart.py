"""The next token's distribution, for `/explore`: as a chart, and as a table of the arithmetic."""

import math
from dataclasses import dataclass

from antilang.distribution import Candidate, Distribution
from antilang.render import canvas
from antilang.render.canvas import MARGIN, SMALL, WIDTH, Canvas, Picture, fit, measure
from antilang.render.colours import colours
from antilang.render.decoding import MaskedText, Masker, decode_pieces, lone_label
from antilang.render.odds import percent, short_odds
from antilang.render.text import clip, clip_start, one_line
from bot.domain.explorations import Exploration
from cogs.ui.markdown import table

_BARS, _TABLE_ROWS = 8, 5
_TOP, _ROW, _BAR = 128, 56, 38
_LABEL_WIDTH = 290


@dataclass(frozen=True, slots=True)
class _Bar:
    label: str
    before: float
    after: float | None
    note: str
    fill: str = canvas.BLUE


def text_so_far(state: Exploration, mask: Masker) -> MaskedText:
    request = state.request
    return decode_pieces(request.prompt.raw, [request.model.pieces[i] for i in request.chosen], mask, fragments=True)


def summary(state: Exploration, distribution: Distribution) -> str:
    seen = " seen" if state.request.model.counts_words else " tokens"
    return f"{state.sampler.summary} · keeps {distribution.kept:,} of {distribution.possible:,}{seen}"


def draw(state: Exploration, distribution: Distribution, mask: Masker) -> Picture:
    bars = (_bottom_bars if state.flipped else _top_bars)(state, distribution, mask)
    axis = 44 if state.flipped else 0
    sheet = Canvas(_TOP + len(bars) * _ROW + axis + 66)
    title = clip_start(one_line(text_so_far(state, mask).whole), 80) + " …"
    sheet.text(MARGIN, 42, fit(title, WIDTH - 2 * MARGIN, 38, bold=True, keep_end=True), size=38, bold=True)
    sheet.text(
        MARGIN, 92, fit(summary(state, distribution), WIDTH - 2 * MARGIN, SMALL + 2), canvas.GREY, size=SMALL + 2
    )

    labels = [fit(bar.label, _LABEL_WIDTH) for bar in bars]
    left = MARGIN + max(map(measure, labels)) + 18
    room = WIDTH - MARGIN - max(measure(bar.note) for bar in bars) - 26 - left
    longest = max(max(bar.before, bar.after or 0) for bar in bars) or 1
    y = _TOP + _ROW // 2
    for bar, label in zip(bars, labels, strict=True):
        ink = canvas.GREY if bar.after is None else canvas.WHITE
        sheet.text(left - 18, y, label, ink, align="right")
        if bar.after is not None:
            sheet.bar(left, y, max(2, round(bar.after / longest * room)), _BAR, bar.fill)
        sheet.dashed_bar(left, y, round(bar.before / longest * room), _BAR + 4)
        sheet.text(WIDTH - MARGIN, y, bar.note, ink, align="right")
        y += _ROW
    if state.flipped:
        _log_axis(sheet, left, room, y - 6, longest)
    key = "log scale: longer is rarer" if state.flipped else "solid: chance in the draw"
    sheet.text(MARGIN, y + axis + 4, f"dashed: at temperature 1, uncut · {key}", canvas.GREY, size=SMALL)

    end = "least likely" if state.flipped else "likeliest"
    listed = "; ".join(f"{clip(bar.label, 40)}: {bar.note}" for bar in bars)
    return Picture(sheet.png(), f"Chart of the {end} next tokens at {summary(state, distribution)}. {listed}")


def arithmetic(state: Exploration, distribution: Distribution, mask: Masker) -> str:
    """Work softmax line by line, before top-k and top-p."""
    shown = (distribution.unlikeliest if state.flipped else distribution.likeliest)[:_TABLE_ROWS]
    rows = [("token", "logit", "÷T", "e^x", "prob")]
    for c in shown:
        label = lone_label(state.request.model, c.id, mask)
        share = percent(c.share) if c.share >= 0.001 else _number(c.share)
        rows.append((label, _exponent(c.logit), _exponent(c.scaled), _number(c.weight), share))
    if distribution.possible > len(shown):
        rest = max(0.0, distribution.total_weight - sum(c.weight for c in shown))
        rows.append(("others", "", "", _number(rest), percent(rest / distribution.total_weight)))
    rows.append(("sum", "", "", _number(distribution.total_weight), "100%"))
    return table(rows, "<>>>>")


def _top_bars(state: Exploration, distribution: Distribution, mask: Masker) -> list[_Bar]:
    def bar(label: str, before: float, after: float | None) -> _Bar:
        return _Bar(label, before, after, f"{percent(before)} → {'cut' if after is None else percent(after)}")

    shown = distribution.likeliest[:_BARS]
    bars = [bar(_label(state, c, mask), math.exp(c.logprob), c.chance) for c in shown]
    if distribution.possible > len(shown):
        kept = [c.chance for c in shown if c.chance is not None]
        after = max(0.0, 1 - sum(kept)) if distribution.kept > len(kept) else None
        bars.append(bar("all others", max(0.0, 1 - sum(b.before for b in bars)), after))
    return bars


def _bottom_bars(state: Exploration, distribution: Distribution, mask: Masker) -> list[_Bar]:
    """Make bars whose length is the number of digits in the odds."""
    bars = []
    for c in distribution.unlikeliest[:_BARS]:
        after = math.log(c.chance) if c.chance else None
        note = f"1 in {short_odds(c.logprob)} → {'cut' if after is None else short_odds(after)}"
        digits = None if after is None else -after / math.log(10)
        bars.append(_Bar(_label(state, c, mask), -c.logprob / math.log(10), digits, note, colours(after or 0)[0]))
    return bars


def _log_axis(sheet: Canvas, left: int, room: int, middle: int, digits: float) -> None:
    step = max(1, math.ceil(digits * 110 / room))
    step += -step % 3 if step > 1 else 0
    sheet.text(left - 18, middle, "1 in", canvas.GREY, size=SMALL, align="right")
    for power in range(0, int(digits) + 1, step):
        x = left + round(power / digits * room)
        sheet.bar(x - 1, middle - 20, 3, 8, canvas.GREY)
        sheet.text(x, middle, short_odds(-power * math.log(10)), canvas.GREY, size=SMALL, align="centre")


def _label(state: Exploration, candidate: Candidate, mask: Masker) -> str:
    label = lone_label(state.request.model, candidate.id, mask)
    return label if candidate.count is None else f"{label} ×{candidate.count}"


def _exponent(value: float) -> str:
    if value == -math.inf:
        return "-∞"
    return f"{value:.{2 if value > -9.995 else 1 if value > -99.95 else 0}f}"


def _number(value: float) -> str:
    if 0 < value < 0.005:
        return f"{value:.0e}".replace("e-0", "e-")
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"

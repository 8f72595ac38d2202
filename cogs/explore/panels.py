"""What an `/explore` can show about the next token: its chances, their arithmetic, a tally, or several temperatures."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum

from antilang.distribution import Candidate, Distribution, NextToken
from antilang.render import canvas
from antilang.render.decoding import decode_pieces, lone_label
from antilang.render.odds import count, odds, percent
from antilang.render.text import clip_start, one_line
from antilang.samplers import BottomK, Normal
from bot.domain.explorations import Exploration
from cogs.explore.chart import Bar, bar_chart, chance_or_cut, grid
from cogs.ui.context import ViewContext
from cogs.ui.markdown import small, table
from cogs.ui.reply import Reply

DRAWS = 100

_BARS, _ROWS = 8, 5
_COMPARED_TEMPERATURES = (0.3, 0.7, 1, 1.5)
_UNCUT = Normal(1, 0, 1)


class Panel(IntEnum):
    """Posted buttons carry these numbers, so they never change."""

    CHANCES = 0
    ARITHMETIC = 1
    TALLY = 2
    TEMPERATURES = 3


class Panels:
    """Adds one of the panels to a reply. Where no image can be attached, a chart is a table."""

    def __init__(self, state: Exploration, prediction: NextToken, context: ViewContext) -> None:
        request = state.request
        pieces = [request.model.pieces[i] for i in request.chosen]
        self.text = decode_pieces(request.prompt.raw, pieces, context.mask, fragments=True).whole
        self.distribution = prediction.bottom(BottomK.k) if state.flipped else prediction.under(state.sampler)
        self._state, self._prediction, self._context = state, prediction, context
        self._title = clip_start(one_line(self.text), 80) + " …"

    def add(self, reply: Reply, panel: Panel) -> None:
        {
            Panel.CHANCES: self._chances,
            Panel.ARITHMETIC: self._arithmetic,
            Panel.TALLY: self._tally,
            Panel.TEMPERATURES: self._temperatures,
        }[panel](reply)

    def label(self, candidate: Candidate) -> str:
        return lone_label(self._state.request.model, candidate.id, self._context.mask)

    @property
    def summary(self) -> str:
        """Name the sampler, and say how many tokens it keeps if it cuts any."""
        found = self.distribution
        if self._state.flipped:
            return f"the {found.kept} least likely tokens, rescaled to 100%"
        noun = "words seen here" if self._state.request.model.counts_words else "tokens"
        cut = f" · keeps {found.kept:,} of {found.possible:,} {noun}" if found.kept < found.possible else ""
        return self._state.sampler.summary + cut

    def _chances(self, reply: Reply) -> None:
        changed = not self._state.flipped and self._state.sampler != _UNCUT
        shown = self.distribution.candidates[:_BARS]
        bars = [
            Bar(self._counted(c), c.chance, chance_or_cut(c.chance), math.exp(c.logprob) if changed else None)
            for c in shown
        ]
        if self.distribution.possible > len(shown):
            rest = _rest(self.distribution, shown)
            bars.append(Bar("all others", rest, chance_or_cut(rest), is_rest=True))
        self._chart(
            reply, self.summary, bars, "dashed: how long it would be at temperature 1, uncut" if changed else ""
        )
        if self._state.flipped:
            together = math.log(sum(math.exp(c.logprob - shown[-1].logprob) for c in shown)) + shown[-1].logprob
            reply.text(
                f"Anti-language draws from these. Before rescaling, they had a {odds(together)} chance together."
            )

    def _tally(self, reply: Reply) -> None:
        shown = [c for c in self.distribution.candidates[:_BARS] if c.chance]
        bars = self._tallied(shown)
        self._chart(reply, f"{DRAWS} draws", bars, "solid: how often it came up · dashed: its chance")
        reply.text("Nothing was added to the text. Draw again, and the counts wobble around the chances.")

    def _tallied(self, shown: list[Candidate]) -> list[Bar]:
        rows = [(self.label(c), c.chance or 0, False) for c in shown]
        if rest := _rest(self.distribution, shown):
            rows.append(("all others", rest, True))
        times = Counter(random.choices(range(len(rows)), [chance for _, chance, _ in rows], k=DRAWS))
        return [
            Bar(label, times[row] / DRAWS, f"{times[row]}× ({percent(chance)})", chance, is_rest)
            for row, (label, chance, is_rest) in enumerate(rows)
        ]

    def _temperatures(self, reply: Reply) -> None:
        sampler = self._state.sampler
        columns: dict[str, list[float | None]] = {}
        for temperature in _COMPARED_TEMPERATURES:
            found = self._prediction.under(replace(sampler, temperature=temperature))
            shown = found.candidates[:_ROWS]
            rest = [_rest(found, shown)] if found.possible > len(shown) else []
            columns[f"{temperature:g}"] = [*(c.chance for c in shown), *rest]
        labels = [*map(self.label, shown), *("others" for _ in rest)]
        if self._context.can_attach:
            reply.pictures(grid(self._title, "Each token's chance, by temperature", labels, columns))
        else:
            rows = [
                (label, *(chance_or_cut(each[row]) for each in columns.values())) for row, label in enumerate(labels)
            ]
            reply.text(table([("T", *columns), *rows], "<>>>>"))
        reply.text("Cool, the favourite takes almost every draw. Hot, the long shots take over.")

    def _arithmetic(self, reply: Reply) -> None:
        found, sampler = self.distribution, _UNCUT if self._state.flipped else self._state.sampler
        shown = found.candidates[: min(_ROWS, sampler.top_k or _ROWS)]
        source = "the logarithm of its count" if self._state.request.model.counts_words else "the model's score"
        if sampler.temperature == 0:
            reply.text(f"Each **logit** is {source}. At temperature 0 there is no arithmetic: the highest wins.")
            rows = [(self.label(c), _signed(c.logit), chance_or_cut(c.chance)) for c in shown]
            reply.text(table([("token", "logit", "chance"), *rows], "<>>"))
            return
        scores = [(self.label(c), _signed(c.logit), _signed(c.relative), _signed(c.scaled)) for c in shown]
        reply.text(
            f"**1.** A **logit** is {source}. Take away the best, "
            f"and divide by the temperature, {sampler.temperature:g}.",
            table([("token", "logit", "-best", "÷T"), *scores], "<>>>"),
        )
        self._softmax(reply, shown, sampler)
        if sampler.top_p < 1:
            rows = [(self.label(c), _decimal(c.running_total), chance_or_cut(c.chance)) for c in shown]
            reply.text(
                f"**3.** Top-p adds up the shares until they reach {sampler.top_p:g}. That takes "
                f"{count(found.kept, 'token')}, with {_decimal(found.kept_share)}. It cuts the rest, and divides each "
                "share by that total.",
                table([("token", "total", "chance"), *rows], "<>>"),
            )

    def _softmax(self, reply: Reply, shown: Sequence[Candidate], sampler: Normal) -> None:
        """Where top-p follows, write shares as plain numbers, so that they do not read as second chances."""
        found = self.distribution
        heading, written = ("share", _decimal) if sampler.top_p < 1 else ("chance", percent)
        rows = [(self.label(c), _decimal(c.weight), written(c.share)) for c in shown]
        if min(found.possible, sampler.top_k or found.possible) > len(shown):
            rest = max(0.0, found.total_weight - sum(c.weight for c in shown))
            rows.append(("others", _decimal(rest), written(rest / found.total_weight) if heading == "share" else ""))
        rows.append(("sum", _decimal(found.total_weight), written(1)))
        top_k = f"Top-k keeps the best {sampler.top_k:,}. " if sampler.top_k else ""
        reply.text(
            f"**2.** {top_k}Raise e to each power, and divide by the sum. That is softmax.",
            table([("token", "e^x", heading), *rows], "<>>"),
        )

    def _chart(self, reply: Reply, subtitle: str, bars: list[Bar], key: str) -> None:
        if self._context.can_attach:
            fill = canvas.ORANGE if self._state.flipped else canvas.BLUE
            reply.pictures(bar_chart(self._title, subtitle, bars, key, fill))
        else:
            reply.text(table([(bar.label, bar.note) for bar in bars], "<>"), small(subtitle))

    def _counted(self, candidate: Candidate) -> str:
        return self.label(candidate) + ("" if candidate.count is None else f" ×{candidate.count}")


def _rest(distribution: Distribution, shown: Sequence[Candidate]) -> float | None:
    """Give the chance of all tokens but those shown, or None if they are all cut."""
    chances = [c.chance for c in shown if c.chance is not None]
    return max(0.0, 1 - sum(chances)) if distribution.kept > len(chances) else None


def _signed(value: float) -> str:
    return f"{value:.{2 if abs(value) < 99.995 else 1 if abs(value) < 999.95 else 0}f}"


def _decimal(value: float) -> str:
    if 0 < value < 0.0005:
        return f"{value:.0e}".replace("e-0", "e-")
    return f"{value:.{3 if value < 10 else 1}f}"

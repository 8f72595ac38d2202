"""An analysis as a chart and as words."""

from dataclasses import dataclass

from bot.analysis import Analysis, Find, Source
from bot.render import canvas
from bot.render.canvas import MARGIN, WIDTH, Canvas, Picture, measure
from bot.render.export import Json
from bot.render.masking import Mask
from bot.render.odds import count, percent
from bot.render.spelling import spell, token_labels
from bot.render.text import code_span
from bot.types import Generation

NOTHING = "There is nothing to analyse: the labels describe tokens of GPT-2's vocabulary, and this text has none."
CAVEAT = (
    "The sources are a model's guesses from each fragment's spelling, and a candidate is not a proven glitch, "
    "so read this as a hint about the training data and not as proof."
)

_EXAMPLES, _CANDIDATES = 2, 4
_TOP, _ROW = 84, 54


@dataclass(frozen=True, slots=True)
class Line:
    name: str
    share: float
    examples: str

    @property
    def heading(self) -> str:
        return f"{self.name} {percent(self.share)}"


def chart(analysis: Analysis) -> Picture:
    rows = [(source.title, share, canvas.ORANGE) for source, share in analysis.shares.items()]
    rows.append(("Unlabelled", analysis.unlabelled, canvas.DIM))
    title = f"Likely sources of {count(analysis.total, 'token')}"
    sheet = Canvas(_TOP + len(rows) * _ROW + MARGIN)
    sheet.text(MARGIN, 42, title, size=38, bold=True)
    left = MARGIN + max(measure(name) for name, _, _ in rows) + 18
    scale = (WIDTH - MARGIN - 110 - left) / max(share for _, share, _ in rows)
    for row, (name, share, fill) in enumerate(rows):
        y, width = _TOP + row * _ROW + _ROW // 2, max(3, round(share * scale))
        sheet.text(left - 18, y, name, align="right")
        sheet.bar(left, y, width, 36, fill)
        sheet.text(left + width + 14, y, percent(share), canvas.GREY)
    return Picture(sheet.png(), f"{title}. " + "; ".join(f"{name} {percent(share)}" for name, share, _ in rows))


def lines(generation: Generation, analysis: Analysis, mask: Mask) -> list[Line]:
    """Give a heading and its examples for each source, for the unlabelled, and for the candidates."""
    labels = token_labels(generation, spell(generation, mask))

    def quote(find: Find) -> str:
        label = labels[find.index]
        # The whole word would give a masked fragment away.
        whole = find.whole and "*" not in label and mask(find.whole) == find.whole
        return code_span(label.removeprefix("·"), 28) + (f" ({find.whole})" if whole else "")

    def quotes(finds: list[Find], limit: int) -> str:
        return ", ".join(map(quote, finds[:limit])) or "none"

    return [
        *(Line(s.title, share, quotes(analysis.examples[s], _EXAMPLES)) for s, share in analysis.shares.items()),
        Line("Unlabelled", analysis.unlabelled, "not on the labelled list"),
        Line(
            "Under-trained candidates",
            analysis.candidate_share,
            f"{quotes(analysis.candidates, _CANDIDATES)}. Chance would give 2%.",
        ),
    ]


def record(analysis: Analysis | None) -> Json | None:
    if analysis is None:
        return None
    return {
        "sources": {source.value: analysis.shares.get(source, 0.0) for source in Source},
        "unlabelled": analysis.unlabelled,
        "undertrained_share": analysis.candidate_share,
        "undertrained_ids": [find.token_id for find in analysis.candidates],
        "caveat": CAVEAT,
    }

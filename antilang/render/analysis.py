"""An analysis as a chart and as words."""

from collections.abc import Callable
from dataclasses import dataclass

from antilang.analysis import Analysis, Fragment
from antilang.analysis.labels import Source
from antilang.generation import Generation
from antilang.render import canvas
from antilang.render.canvas import MARGIN, WIDTH, Canvas, Picture, measure
from antilang.render.decoding import Masker, decode_masked, token_labels
from antilang.render.export import Json
from antilang.render.odds import count, percent
from antilang.render.text import clip

NOTHING = "There is nothing to analyse: the labels describe tokens of GPT-2's vocabulary, and this text has none."
CAVEAT = (
    "The sources are a model's guesses from each fragment's spelling, and a candidate is not a proven glitch, "
    "so read this as a hint about the training data and not as proof."
)

_EXAMPLES, _CANDIDATES = 2, 4
_TOP, _ROW = 84, 54


@dataclass(frozen=True, slots=True)
class Line:
    """One row of an analysis in words."""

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


def lines(generation: Generation, analysis: Analysis, mask: Masker, quote: Callable[[str], str]) -> list[Line]:
    """Give a line for each source, for the unlabelled, and for the candidates. `quote` marks a token as such."""
    labels = token_labels(generation, decode_masked(generation, mask))

    def example(fragment: Fragment) -> str:
        label = labels[fragment.index]
        # The whole word would give a masked fragment away.
        whole = fragment.whole and "*" not in label and mask(fragment.whole) == fragment.whole
        return quote(clip(label.removeprefix("·"), 28)) + (f" ({fragment.whole})" if whole else "")

    def examples(fragments: list[Fragment], limit: int) -> str:
        return ", ".join(map(example, fragments[:limit])) or "none"

    return [
        *(Line(s.title, share, examples(analysis.examples[s], _EXAMPLES)) for s, share in analysis.shares.items()),
        Line("Unlabelled", analysis.unlabelled, "not on the labelled list"),
        Line(
            "Under-trained candidates",
            analysis.candidate_share,
            f"{examples(analysis.candidates, _CANDIDATES)}. In randomly chosen tokens it would be 2%.",
        ),
    ]


def record(analysis: Analysis | None) -> Json | None:
    if analysis is None:
        return None
    return {
        "sources": {source.value: analysis.shares.get(source, 0.0) for source in Source},
        "unlabelled": analysis.unlabelled,
        "undertrained_share": analysis.candidate_share,
        "undertrained_ids": [fragment.token_id for fragment in analysis.candidates],
        "caveat": CAVEAT,
    }

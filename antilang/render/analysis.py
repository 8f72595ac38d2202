"""An analysis as a chart and as words."""

from collections.abc import Callable
from dataclasses import dataclass

from antilang.analysis import Analysis, Fragment, analyse
from antilang.analysis.labels import Source
from antilang.generation import Generation
from antilang.render import canvas
from antilang.render.canvas import MARGIN, WIDTH, Canvas, Picture, measure
from antilang.render.decoding import Masker, decode_masked, token_labels
from antilang.render.export import Json
from antilang.render.odds import count, percent
from antilang.render.text import clip

NOTHING = "There is nothing to analyse: this text is empty, or the toy model wrote it from whole words."
CAVEAT = (
    "The sources are a model's guesses from each fragment's spelling, and a candidate is not a proven glitch, "
    "so read this as a hint about the training data and not as proof."
)

_EXAMPLES, _CANDIDATES, _MAIN = 2, 4, 3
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
    rows.append(("Unlabelled", analysis.unlabelled or 0, canvas.DIM))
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

    def examples(fragments: list[Fragment], limit: int) -> str:
        return ", ".join(_example(each, labels, mask, quote) for each in fragments[:limit]) or "none"

    found = [Line(s.title, share, examples(analysis.examples[s], _EXAMPLES)) for s, share in analysis.shares.items()]
    if analysis.unlabelled is None:
        commonest = analysis.commonest[:_CANDIDATES]
        share = sum(times for _, times in commonest) / analysis.total
        found.append(Line("Commonest tokens", share, examples([fragment for fragment, _ in commonest], _CANDIDATES)))
    else:
        found.append(Line("Unlabelled", analysis.unlabelled, "not on the labelled list"))
    if analysis.candidate_share is not None:
        named = f"{examples(analysis.candidates, _CANDIDATES)}. In randomly chosen tokens it would be 2%."
        found.append(Line("Under-trained candidates", analysis.candidate_share, named))
    return found


def closing_note(analysis: Analysis) -> str:
    """Say what could not be worked out for this vocabulary, and how far to trust the rest."""
    if analysis.unlabelled is not None:
        return CAVEAT
    lacks = "Likely sources are known only for GPT-2's vocabulary."
    if analysis.candidate_share is None:
        return f"{lacks} This one also has no never-used token, from which under-training would be measured."
    return f"{lacks} A candidate is a hint, and not a proven glitch."


def main_sources(analysis: Analysis) -> str:
    """Name the three largest sources, or nothing if no token is labelled."""
    return ", ".join(f"{source.title} {percent(share)}" for source, share in list(analysis.shares.items())[:_MAIN])


def dug_up(generation: Generation, mask: Masker, quote: Callable[[str], str]) -> str:
    """Name a few of a text's fragments with the words that they came from, or nothing if none is known."""
    found = analyse(generation)
    if found is None:
        return ""
    labels = token_labels(generation, decode_masked(generation, mask))
    # Names and places tell more than the ends of plain words, so those come last. A charged topic is never a headline.
    charged = found.examples.get(Source.CHARGED, [])
    fragments = [
        each for source in sorted(found.examples, key=lambda s: s is Source.WORDS) for each in found.examples[source]
    ]
    examples = (
        _example(each, labels, mask, quote)
        for each in fragments
        if each not in charged and each.whole.isascii() and _whole_word(each, labels, mask)
    )
    return ", ".join([*dict.fromkeys(examples)][:_MAIN])


def _whole_word(fragment: Fragment, labels: list[str], mask: Masker) -> str:
    """Return a fragment's whole word, unless that is masked or would give a masked fragment away."""
    return fragment.whole if "*" not in labels[fragment.index] and mask(fragment.whole) == fragment.whole else ""


def _example(fragment: Fragment, labels: list[str], mask: Masker, quote: Callable[[str], str]) -> str:
    whole = _whole_word(fragment, labels, mask)
    return quote(clip(labels[fragment.index].removeprefix("·"), 28)) + (f" ({whole})" if whole else "")


def record(analysis: Analysis | None) -> Json | None:
    if analysis is None:
        return None
    return {
        "sources": {source.value: analysis.shares.get(source, 0.0) for source in Source},
        "unlabelled": analysis.unlabelled,
        "undertrained_share": analysis.candidate_share,
        "undertrained_ids": [fragment.token_id for fragment in analysis.candidates],
        "caveat": closing_note(analysis),
    }

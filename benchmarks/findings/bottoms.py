"""What does each model's bottom hold, and how much do the models share? Name models to run only those."""

import statistics
import sys
from collections import Counter

import antilang
from antilang.analysis.labels import labels_for
from antilang.render.decoding import lone_label, unmasked
from antilang.render.odds import odds
from antilang.render.text import clip
from antilang.samplers import BottomK
from benchmarks.findings import MODELS
from benchmarks.findings.plots import plot, print_row
from benchmarks.survey import HELD_OUT, SURVEYED, sample, token_counts

Halves = tuple[Counter[int], Counter[int]]
"""The tokens written for each half of the prompts. Two halves of one model show how much chance alone allows."""


def survey(name: str) -> tuple[str, Halves | None]:
    """Print a model's row. Return its tokens only if they are GPT-2's, so that they can be compared."""
    model = antilang.load(name)
    first, second = sample(model, SURVEYED, BottomK(), range(2)), sample(model, HELD_OUT, BottomK(), range(2, 4))
    counts = token_counts(first + second)
    print_row(
        model.info.label,
        odds(statistics.median(token.logprob for result in first + second for token in result.tokens)),
        f"{len(counts):,}",
        f"{sum(times for _, times in counts.most_common(100)) / counts.total():.0%}",
        ", ".join(f"`{clip(lone_label(model.info, i, unmasked), 30)}`" for i, _ in counts.most_common(6)),
    )
    return model.info.label, (token_counts(first), token_counts(second)) if labels_for(model.info) else None


def overlap(a: Halves, b: Halves) -> float:
    """Give the share of one model's tokens that can be paired off with the other's, for the other prompts."""
    return statistics.fmean((x & y).total() / x.total() for x, y in ((a[0], b[1]), (a[1], b[0])))


def main(names: list[str]) -> None:
    comparable = {label: halves for label, halves in map(survey, names) if halves}
    shares = [[overlap(a, b) for b in comparable.values()] for a in comparable.values()]
    with plot("findings-bottoms", "Tokens that two models' anti-language shares", 5.5) as figure:
        axes = figure.subplots()
        axes.imshow(shares, cmap="magma", vmin=0, vmax=1.4, aspect="auto")
        axes.set_xticks(range(len(shares)), comparable, rotation=20)
        axes.set_yticks(range(len(shares)), comparable)
        for y, (label, row) in enumerate(zip(comparable, shares, strict=True)):
            print_row(label, *(f"{share:.0%}" for share in row))
            for x, share in enumerate(row):
                axes.text(x, y, f"{share:.0%}", ha="center", va="center", fontsize=14)


if __name__ == "__main__":
    main(sys.argv[1:] or list(MODELS))

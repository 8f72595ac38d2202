"""Does the prompt matter, by position and by depth?

Two texts are compared in windows of five tokens: what share of one window's tokens is also in the other's?
"""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

import antilang
from antilang import Result
from antilang.render.canvas import BLUE, ORANGE
from antilang.samplers import BottomK
from benchmarks.findings.plots import plot, print_row
from benchmarks.survey import PROMPTS, sample

DEPTHS = {
    "Depth 10": 10,
    "Depth 50": 50,
    "Depth 500": 500,
    "Depth 5,000": 5000,
    "Depth 25,000": 25_000,
    "The bottom": None,
}
ROUNDS, WINDOW, LENGTH = 8, 5, 50


def shared(pairs: Iterable[tuple[Result, Result]]) -> list[float]:
    """Give each window's overlap in per cent, averaged over the pairs."""
    windows = [slice(start, start + WINDOW) for start in range(0, LENGTH, WINDOW)]
    common = [[(Counter(a.ids[w]) & Counter(b.ids[w])).total() for w in windows] for a, b in pairs]
    return list(100 * np.mean(common, axis=0) / WINDOW)


def with_margin(by_prompt: NDArray[np.float64]) -> str:
    """Write the mean, and twice its standard error over the prompts."""
    return f"{by_prompt.mean():.1f} ± {2 * by_prompt.std(ddof=1) / len(by_prompt) ** 0.5:.1f}"


def main() -> None:
    model, count = antilang.load("gpt2"), len(PROMPTS)
    with plot("findings-prompts", "Tokens that two texts share, in per cent", 6) as figure:
        for axes, (name, depth) in zip(
            figure.subplots(2, 3, sharex=True, sharey=True).flat, DEPTHS.items(), strict=True
        ):
            results = sample(model, PROMPTS, BottomK(5, depth), range(ROUNDS))
            texts, rounds = [results[at::count] for at in range(count)], list(combinations(range(ROUNDS), 2))
            same = np.array([shared((own[a], own[b]) for a, b in rounds) for own in texts])
            # Each pair takes its second text from yet another prompt.
            other = np.array(
                [
                    shared((own[a], texts[(at + step) % count][b]) for step, (a, b) in enumerate(rounds, 1))
                    for at, own in enumerate(texts)
                ]
            )
            spans = slice(0, 1), slice(1, 2), slice(2, None)
            print_row(name, *(with_margin(each[:, span].mean(axis=1)) for span in spans for each in (same, other)))
            middles = np.arange(0, LENGTH, WINDOW) + (WINDOW + 1) / 2
            axes.plot(middles, same.mean(axis=0), "o-", color=ORANGE, label="Same prompt", markersize=4)
            axes.plot(middles, other.mean(axis=0), "s--", color=BLUE, label="Different prompts", markersize=4)
            axes.set(title=name)
        figure.supxlabel("Position in the text")
        figure.axes[2].legend(handlelength=1.5, fontsize=11)


if __name__ == "__main__":
    main()

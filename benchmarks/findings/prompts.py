"""Does the prompt matter, by position and by depth?"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

import antilang
from antilang import LanguageModel, Result
from antilang.logits import Floats
from antilang.render.canvas import BLUE, DIM, LIGHT_BLUE, ORANGE, WHITE
from antilang.samplers import BottomK
from benchmarks.findings.plots import plot, print_row
from benchmarks.survey import PROMPTS, sample

DEPTHS = {
    "Depth 10": (10, WHITE),
    "Depth 50": (50, LIGHT_BLUE),
    "Depth 500": (500, BLUE),
    "Depth 5,000": (5000, "#c566d6"),
    "The bottom": (None, ORANGE),
}
ROUNDS = 6
START, REST = slice(5), slice(5, None)


def overlap(texts: Sequence[Sequence[Result]], span: slice, *, same_prompt: bool) -> str:
    """Give the share of tokens that two texts have in common, with twice its standard error over the prompts."""
    shares = np.empty((len(texts), ROUNDS * (ROUNDS - 1) // 2))
    for at, own in enumerate(texts):
        for pair, (a, b) in enumerate(combinations(range(ROUNDS), 2)):
            partner = own if same_prompt else texts[(at + 1 + pair) % len(texts)]
            first, second = Counter(own[a].ids[span]), Counter(partner[b].ids[span])
            shares[at, pair] = 100 * (first & second).total() / first.total()
    return f"{shares.mean():.1f} ± {2 * shares.mean(axis=1).std(ddof=1) / len(texts) ** 0.5:.1f}"


def own_prompts_effect(model: LanguageModel, results: Sequence[Result]) -> Floats:
    """Say for each position how many times likelier a token is after its own prompt than after another.

    The text between stays the same. It is the geometric mean over the texts.
    """
    others = (PROMPTS[(at + 1 + at // len(PROMPTS)) % len(PROMPTS)] for at in range(len(results)))
    swapped = model.run(model.scoring(result.ids, prompt) for result, prompt in zip(results, others, strict=True))
    own, other = (np.array([[token.logprob for token in each.tokens] for each in side]) for side in (results, swapped))
    factors: Floats = np.exp((own - other).mean(axis=0))
    return factors


def main() -> None:
    model = antilang.load("gpt2")
    with plot("findings-prompts", "How much likelier a token is after its own prompt than after another", 5) as figure:
        axes = figure.subplots()
        axes.axhline(1, color=DIM)
        for name, (depth, colour) in DEPTHS.items():
            results = sample(model, PROMPTS, BottomK(5, depth), range(ROUNDS))
            texts = [results[at :: len(PROMPTS)] for at in range(len(PROMPTS))]
            effect = own_prompts_effect(model, results)
            print_row(
                name,
                *(overlap(texts, span, same_prompt=same) for span in (START, REST) for same in (True, False)),
                *(f"{float(f'{effect[position - 1]:.2g}'):g}×" for position in (1, 5, 50)),
            )
            axes.plot(range(1, len(effect) + 1), effect, color=colour, label=name, linewidth=2)
        axes.set(xscale="log", yscale="log", xlabel="The token's position in the text")
        axes.set_xticks(ticks := [1, 2, 5, 10, 20, 50], ticks)
        axes.yaxis.set_major_formatter("{x:g}×")
        axes.legend()


if __name__ == "__main__":
    main()

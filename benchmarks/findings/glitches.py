"""How much of each model's anti-language fails the repeat test? Name models to run only those."""

import random
import sys
from collections import Counter

import antilang
from antilang import LanguageModel
from antilang.analysis.tokens import GLITCH_BELOW, repeat_probability, repeat_test
from antilang.render.canvas import BLUE, ORANGE
from antilang.render.decoding import lone_label, unmasked
from antilang.render.text import clip
from antilang.samplers import BottomK
from benchmarks.findings import MODELS
from benchmarks.findings.plots import plot, print_row
from benchmarks.survey import PROMPTS, sample, token_counts

WRITTEN, AT_RANDOM = 1000, 300


def failing(model: LanguageModel, ids: list[int]) -> Counter[int]:
    """Count the tokens that the model cannot repeat."""
    counts = Counter(ids)
    tests = model.run(repeat_test(model.info, token_id) for token_id in counts)
    return Counter({t.ids[0]: counts[t.ids[0]] for t in tests if repeat_probability(t) < GLITCH_BELOW})


def survey(name: str) -> tuple[str, float, float]:
    """Print a model's row. Tokens picked at random from its vocabulary show how strict the test is for it."""
    model, chance = antilang.load(name), random.Random(0)
    written = list(token_counts(sample(model, PROMPTS, BottomK(), range(1))).elements())
    glitches = failing(model, chance.sample(written, WRITTEN))
    share = glitches.total() / WRITTEN
    baseline = failing(model, chance.sample(range(model.info.size), AT_RANDOM)).total() / AT_RANDOM
    commonest = ", ".join(f"`{clip(lone_label(model.info, i, unmasked), 30)}`" for i, _ in glitches.most_common(3))
    print_row(model.info.label, f"{share:.1%}", f"{baseline:.1%}", len(glitches), commonest)
    return model.info.label, share, baseline


def main(names: list[str]) -> None:
    labels, shares, baselines = zip(*map(survey, names), strict=True)
    with plot("findings-glitches", "Tokens that the model cannot repeat", 5.5) as figure:
        axes = figure.subplots()
        for shift, values, colour, name in (-0.2, shares, ORANGE, "Anti-language"), (0.2, baselines, BLUE, "At random"):
            bars = axes.barh([y + shift for y in range(len(labels))], values, 0.38, color=colour, label=name)
            axes.bar_label(bars, fmt="{:.1%}", padding=4)
        axes.set_yticks(range(len(labels)), labels)
        axes.set(xticks=[], xlim=(0, 1.15 * max(*shares, *baselines, 0.01)))
        axes.invert_yaxis()
        axes.legend()


if __name__ == "__main__":
    main(sys.argv[1:] or list(MODELS))

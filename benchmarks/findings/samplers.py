"""What does each k dig up? It uses prompts that were not used to choose the labelled tokens."""

import statistics
from collections import Counter

import antilang
from antilang.analysis import CANDIDATE_SHARE, threshold
from antilang.analysis.labels import Source, labels
from antilang.render.canvas import BLUE, ORANGE, WHITE
from antilang.render.odds import odds
from antilang.samplers import BottomK, Normal, Sampler
from benchmarks.findings.plots import plot, print_row
from benchmarks.survey import HELD_OUT, sample, token_counts

SAMPLERS: dict[str, Sampler] = {f"k = {k:,}": BottomK(k) for k in (1, 5, 50, 1000)} | {"normal": Normal()}


def print_sources(counts: Counter[int]) -> None:
    shares: dict[Source, float] = dict.fromkeys(Source, 0)
    for token_id, times in counts.items():
        for source in (sources := labels()[token_id].sources if token_id in labels() else ()):
            shares[source] += times / len(sources) / counts.total()
    print(", ".join(f"{s.title} {share:.1%}" for s, share in sorted(shares.items(), key=lambda item: -item[1])))


def main() -> None:
    model, candidates, labelled = antilang.load("gpt2"), [], []
    written = {name: sample(model, HELD_OUT, sampler, range(100, 102)) for name, sampler in SAMPLERS.items()}
    for name, results in written.items():
        tokens = [token for result in results for token in result.tokens]
        candidates.append(statistics.fmean(model.info.undertrained[t.id] <= threshold(model.info) for t in tokens))
        labelled.append(statistics.fmean(token.id in labels() for token in tokens))
        typical, distinct = odds(statistics.median(token.logprob for token in tokens)), len(token_counts(results))
        print_row(name, f"{len(tokens):,}", typical, f"{candidates[-1]:.2%}", f"{distinct:,}", f"{labelled[-1]:.1%}")
    print_sources(token_counts(written["k = 5"]))

    with plot("findings-samplers", "What each sampler digs up from gpt2", 3.2) as figure:
        left, right = figure.subplots(1, 2, sharey=True)
        for axes, shares, colour in (left, candidates, ORANGE), (right, labelled, BLUE):
            axes.bar_label(axes.barh(list(SAMPLERS), shares, color=colour), fmt="{:.1%}", padding=14)
            axes.set(xticks=[], xlim=(0, 1.35 * max(shares)))
        left.axvline(CANDIDATE_SHARE, color=WHITE, linestyle=":")
        left.set(xlabel="Under-trained candidates (dotted: chance)")
        right.set(xlabel="On the labelled list")
        left.invert_yaxis()


if __name__ == "__main__":
    main()

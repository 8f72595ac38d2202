"""What a text dug up: its tokens' likely sources, and its under-trained candidates. No model runs for this."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from antilang.analysis.labels import Source, labels, labels_for
from antilang.generation import Generation
from antilang.model_info import ModelInfo

__all__ = ["CANDIDATE_SHARE", "Analysis", "Fragment", "Source", "analyse", "labels", "threshold"]

CANDIDATE_SHARE = 0.02


@dataclass(frozen=True, slots=True)
class Fragment:
    """A distinct token of the analysed text."""

    index: int
    """Where the token first stands in the text."""
    token_id: int
    whole: str
    """The word that it is evidently a fragment of, if any."""


@dataclass(frozen=True, slots=True)
class Analysis:
    """A text's tokens, sorted by their likely source and by how under-trained they look."""

    total: int
    shares: dict[Source, float]
    """The largest first. An ambiguous token is split among its sources, so these and `unlabelled` sum to 1."""
    unlabelled: float | None
    """None if there are no labels for this vocabulary."""
    examples: dict[Source, list[Fragment]]
    candidates: list[Fragment]
    """The most suspect first."""
    candidate_share: float | None
    """None if the vocabulary has no never-used token to measure from."""
    commonest: list[tuple[Fragment, int]]
    """Its distinct tokens with their counts, the most frequent first."""


@cache
def threshold(model: ModelInfo) -> float:
    """Return the distance up to which a token is among the model's lowest 2%."""
    return sorted(model.undertrained)[int(CANDIDATE_SHARE * (len(model.undertrained) - 1))]


def analyse(generation: Generation) -> Analysis | None:
    """Return None for an empty text, or one of the toy model's."""
    ids, distances = generation.ids, generation.model.undertrained
    if not ids or generation.model.counts_words:
        return None
    known = labels_for(generation.model)
    fragments = [Fragment(ids.index(i), i, known[i].whole if i in known else "") for i in dict.fromkeys(ids)]
    shares: defaultdict[Source, float] = defaultdict(float)
    examples: defaultdict[Source, list[Fragment]] = defaultdict(list)
    for fragment in sorted(fragments, key=lambda fragment: not fragment.whole):
        sources = known[fragment.token_id].sources if fragment.token_id in known else ()
        for source in sources:
            shares[source] += ids.count(fragment.token_id) / len(sources) / len(ids)
            examples[source].append(fragment)
    candidates = [f for f in fragments if distances and distances[f.token_id] <= threshold(generation.model)]
    return Analysis(
        total=len(ids),
        shares=dict(sorted(shares.items(), key=lambda item: -item[1])),
        unlabelled=sum(i not in known for i in ids) / len(ids) if known else None,
        examples=dict(examples),
        candidates=sorted(candidates, key=lambda f: distances[f.token_id]),
        candidate_share=sum(ids.count(f.token_id) for f in candidates) / len(ids) if distances else None,
        commonest=sorted(((f, ids.count(f.token_id)) for f in fragments), key=lambda counted: -counted[1]),
    )

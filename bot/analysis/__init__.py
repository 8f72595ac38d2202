"""What a text dug up: its tokens' likely sources, and its under-trained candidates. No model runs for this."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from bot.analysis.labels import Source, labels
from bot.types import Generation, ModelInfo

__all__ = ["CANDIDATE_SHARE", "Analysis", "Find", "Source", "analyse", "labels", "threshold"]

CANDIDATE_SHARE = 0.02


@dataclass(frozen=True, slots=True)
class Find:
    index: int
    """Where the token first stands in the text."""
    token_id: int
    whole: str
    """The word that it is evidently a fragment of, if any."""


@dataclass(frozen=True, slots=True)
class Analysis:
    total: int
    shares: dict[Source, float]
    """The largest first. An ambiguous token is split among its sources, so these and `unlabelled` sum to 1."""
    unlabelled: float
    examples: dict[Source, list[Find]]
    candidates: list[Find]
    """The most suspect first."""
    candidate_share: float


@cache
def threshold(model: ModelInfo) -> float:
    """Return the distance up to which a token is among the model's lowest 2%."""
    return sorted(model.undertrained)[int(CANDIDATE_SHARE * (len(model.undertrained) - 1))]


def analyse(generation: Generation) -> Analysis | None:
    """Return None for a text with no tokens of GPT-2's vocabulary."""
    ids, distances = generation.ids, generation.model.undertrained
    if not ids or not distances:
        return None
    known = labels()
    finds = [Find(ids.index(i), i, known[i].whole if i in known else "") for i in dict.fromkeys(ids)]
    shares: defaultdict[Source, float] = defaultdict(float)
    examples: defaultdict[Source, list[Find]] = defaultdict(list)
    for find in sorted(finds, key=lambda find: not find.whole):
        sources = known[find.token_id].sources if find.token_id in known else ()
        for source in sources:
            shares[source] += ids.count(find.token_id) / len(sources) / len(ids)
            examples[source].append(find)
    limit = threshold(generation.model)
    return Analysis(
        total=len(ids),
        shares=dict(sorted(shares.items(), key=lambda item: -item[1])),
        unlabelled=sum(i not in known for i in ids) / len(ids),
        examples=dict(examples),
        candidates=sorted((f for f in finds if distances[f.token_id] <= limit), key=lambda f: distances[f.token_id]),
        candidate_share=sum(distances[i] <= limit for i in ids) / len(ids),
    )

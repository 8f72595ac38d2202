"""A model small enough to understand: it counts which word followed each pair of words in one story."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from importlib.resources import files

import numpy as np

from antilang.engine.models.interface import Context
from antilang.generation import Backoff
from antilang.logits import Logits
from antilang.model_info import ModelInfo

TOY = "toy"

_WORD = re.compile(r"\s*(\w+|\S)")


def story_text() -> str:
    return files(__package__).joinpath("story.txt").read_text(encoding="utf-8")


class ToyModel:
    """A word's logit is the logarithm of its count, so softmax gives back the plain shares."""

    cache_bytes_per_token = 0
    prefix_ids: tuple[int, ...] = ()

    def __init__(self) -> None:
        words = _WORD.findall(story_text().lower())
        self._ids = {word: i for i, word in enumerate(dict.fromkeys(words))}
        self._unknown = len(self._ids)
        pieces = [f" {word}".encode() if word.isalpha() else word.encode() for word in self._ids]
        self.info = ModelInfo(
            name=TOY,
            context_length=1024,
            size=len(pieces),
            start_id=None,
            end_ids=(),
            counts_words=True,
            pieces=(*pieces, b" <unknown>"),
        )

        # The story is read as a ring, so that its last words have a follower too.
        story = [self._ids[word] for word in words]
        followers: defaultdict[tuple[int, ...], Counter[int]] = defaultdict(Counter)
        for i, word in enumerate(story):
            for before in ((story[i - 2], story[i - 1]), (story[i - 1],), ()):
                followers[before][word] += 1
        self._followers = dict(followers)

    def encode(self, text: str, *, continuing: bool = False) -> list[tuple[int, bytes]]:
        matches = _WORD.finditer(text.rstrip())
        return [(self._ids.get(match[1].lower(), self._unknown), match[0].encode()) for match in matches]

    def forward(self, contexts: Sequence[Context]) -> Logits:
        known = [self._longest_seen(c.ids, position) for c in contexts for position in range(c.end - c.wanted, c.end)]
        logits = np.full((len(known), len(self.info.pieces)), -np.inf, dtype=np.float32)
        for row, before in zip(logits, known, strict=True):
            counts = self._followers[before]
            row[list(counts)] = np.log(list(counts.values()))
        return logits

    def neighbours(self, token_id: int) -> list[int]:
        return []  # It has no embeddings.

    def backoff(self, ids: Sequence[int], position: int) -> Backoff:
        return Backoff(2 - len(self._longest_seen(ids, position)))

    def _longest_seen(self, ids: Sequence[int], position: int) -> tuple[int, ...]:
        """Return the last two words if the story has that pair, or else the last one, or else none."""
        before = tuple(ids[max(0, position - 1) : position + 1])
        while before not in self._followers:
            before = before[1:]
        return before

"""The screen: what a text must pass before other members see it."""

import logging
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto

from cachetools import LRUCache

from antilang.errors import UserError
from antilang.generation import Generation, Request
from bot.domain.viewer import Viewer
from bot.errors import SelfHarmError
from bot.safety.passages import passages
from bot.safety.self_harm import mentions_self_harm
from bot.service.guilds import GuildService
from bot.service.turns import Worker

log = logging.getLogger(__name__)

Classifier = Callable[[Sequence[str]], list[float]]
"""Gives each passage a score from 0, harmless, to 1, toxic."""

THRESHOLD = 0.75

_BATCH_CHARS = 500
"""With padding. It bounds how long one batch holds up everyone's generations."""

_REMEMBERED_SCORES = 10_000


class Verdict(Enum):
    """What the screen made of some text."""

    PASSED = auto()
    FLAGGED = auto()
    UNCHECKED = auto()
    """The classifier failed, which counts against showing the text."""


def refuse_self_harm(request: Request) -> None:
    """Refuse a request whose given text speaks of self-harm. No setting turns this off."""
    given = request.scored_pieces or [request.model.pieces[i] for i in request.chosen]
    if mentions_self_harm((request.prompt.raw + b"".join(given)).decode(errors="replace")):
        raise SelfHarmError(typed=True)


class Screen:
    """Runs the slur list and the classifier, off the event loop."""

    def __init__(
        self, worker: Worker, guilds: GuildService, *, enabled: bool, classifier: Classifier | None = None
    ) -> None:
        self._worker = worker
        self._guilds = guilds
        self._enabled = enabled
        self._classifier = classifier
        self._scores: LRUCache[int, float] = LRUCache(_REMEMBERED_SCORES)
        """By a passage's hash, so that no text is kept. Each step of `/explore` repeats all but the last."""

    async def load(self) -> None:
        if self._enabled and self._classifier is None:
            try:
                self._classifier = await self._worker.run(None, _load_classifier)
            except UserError as error:
                log.warning("%s Until a restart loads it, every result is private and nothing can be shared.", error)

    async def withhold_self_harm(self, member: Viewer, generations: Sequence[Generation]) -> None:
        """Raise if the model wrote about self-harm. No setting turns this off."""
        texts = texts_of(generations)
        if await self._worker.run(member.group, lambda: any(map(mentions_self_harm, texts))):
            raise SelfHarmError(typed=False)

    async def check(self, member: Viewer, texts: Sequence[str], *, age_restricted: bool) -> Verdict:
        """Judge texts for the member's server. `age_restricted` is whether only such channels will show them."""
        mask = self._guilds.mask(member.guild_id, age_restricted=age_restricted)
        if not (self._enabled and mask.enabled):
            return Verdict.PASSED
        if await self._worker.run(member.group, lambda: any(map(mask.finds_slur, texts))):
            return Verdict.FLAGGED
        if self._classifier is None:
            return Verdict.UNCHECKED
        parts = {passage for text in texts for passage in passages(text)}
        if any(self._scores.get(hash(passage), 0) >= THRESHOLD for passage in parts):
            return Verdict.FLAGGED
        for batch in _batches([passage for passage in parts if hash(passage) not in self._scores]):
            try:
                scores = await self._worker.run(member.group, self._classifier, batch)
            except Exception:
                log.exception("The screen failed")
                return Verdict.UNCHECKED
            self._scores.update(zip(map(hash, batch), scores, strict=True))
            if max(scores) >= THRESHOLD:
                return Verdict.FLAGGED
        return Verdict.PASSED


def texts_of(generations: Sequence[Generation]) -> list[str]:
    """List each prompt alone, so that what follows cannot dilute it, and each whole text."""
    raws = (raw for generation in generations for raw in (generation.request.prompt.raw, generation.raw))
    return [raw.decode(errors="replace") for raw in dict.fromkeys(raws)]


def _batches(texts: list[str]) -> Iterator[list[str]]:
    """Group passages of like length, since a batch is padded to its longest."""
    texts = sorted(texts, key=len, reverse=True)
    while texts:
        size = max(1, min(16, _BATCH_CHARS // len(texts[0])))
        yield texts[:size]
        texts = texts[size:]


def _load_classifier() -> Classifier:
    from bot.safety.classifier import ToxicBert  # It imports torch, which a bot without the screen may not need.

    return ToxicBert()

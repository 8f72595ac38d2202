"""Continuous batching for one caller, in that caller's thread."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from antilang.engine.models.interface import Model
from antilang.engine.sequence import PREFILL_TOKENS_A_STEP, Sequence, step
from antilang.generation import Generation, Request
from antilang.settings import EngineSettings

Watcher = Callable[[list[Generation]], None]
"""Is shown, after each step, the texts that have begun and are not yet yielded."""

_BATCHES_HELD = 4
"""Finished texts wait for earlier ones. Past this many batches of them, no new one begins."""


def run_in_order(
    model: Model, requests: Iterable[Request], settings: EngineSettings, watch: Watcher | None = None
) -> Iterator[Generation]:
    """Yield each request's text. Requests are taken only as there is room for them, so memory stays flat."""
    waiting = (Sequence(model, request) for request in requests)
    begun: deque[Sequence] = deque()
    following = next(waiting, None)
    while begun or following:
        while following and _has_room(begun, following, settings):
            begun.append(following)
            following = next(waiting, None)
        step(model, picked := _pick(begun))
        for sequence in picked:
            if sequence.finish:
                sequence.context.cache = None
        if watch:
            watch([sequence.generation for sequence in begun])
        while begun and begun[0].finish:
            yield begun.popleft().generation


def _has_room(begun: deque[Sequence], new: Sequence, settings: EngineSettings) -> bool:
    together = [new, *(sequence for sequence in begun if not sequence.finish)]
    return not begun or (
        len(together) <= settings.max_batch
        and len(begun) < _BATCHES_HELD * settings.max_batch
        and sum(sequence.cache_bytes for sequence in together) <= settings.cache_mb * 2**20
    )


def _pick(begun: Iterable[Sequence]) -> list[Sequence]:
    """Choose all that decode, and as many in prefill as fit, the earliest first."""
    picked, room = [], PREFILL_TOKENS_A_STEP
    for sequence in begun:
        if not sequence.finish and sequence.next_size <= max(1, room):
            picked.append(sequence)
            room -= sequence.next_size
    return picked

"""Sharing one thread by time."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

_T = TypeVar("_T")


class TimeSharing:
    """Gives the next turn to whoever has had the least time, so that long turns come less often than short ones.

    This is start-time fair queueing: being idle earns no credit, and does not cancel the time of one's last turn.
    """

    def __init__(self) -> None:
        self._used: dict[object, float] = {}
        self._clock = 0.0

    @contextmanager
    def turn(self, waiting: Sequence[_T]) -> Iterator[_T]:
        """Choose one of those waiting, and charge it for the time that the block takes."""
        chosen = min(waiting, key=lambda each: self._used.get(each, 0.0))
        self._clock = max(self._clock, self._used.get(chosen, 0.0))
        started = time.perf_counter()
        try:
            yield chosen
        finally:
            self._used = {each: used for each, used in self._used.items() if used >= self._clock or each in waiting}
            self._used[chosen] = self._clock + time.perf_counter() - started

"""How often something may happen."""

import time
from collections.abc import Hashable


class Rate:
    """Counts events by key within a sliding window. It is held in memory, so no erasure resets it."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._events: dict[Hashable, list[float]] = {}

    def allows(self, key: Hashable, limit: int) -> bool:
        return len(self._recent(key)) < limit

    def record(self, key: Hashable) -> None:
        recent = self._recent(key)
        self._events.pop(key, None)
        self._events[key] = [*recent, time.monotonic()]
        # Keys stand in the order of their last event, so the idle ones are at the front.
        while not self._recent(oldest := next(iter(self._events))):
            del self._events[oldest]

    def refund(self, key: Hashable) -> None:
        """Take back the newest event."""
        del self._events.get(key, [])[-1:]

    def _recent(self, key: Hashable) -> list[float]:
        since = time.monotonic() - self._seconds
        return [moment for moment in self._events.get(key, ()) if moment > since]

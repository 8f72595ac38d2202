"""A queue that is fair between groups of users."""

from collections import deque
from collections.abc import Hashable, Iterator
from itertools import chain, zip_longest
from typing import Generic, TypeVar

_T = TypeVar("_T")


class FairQueue(Generic[_T]):
    """Groups take turns; within a group the first to come is the first served."""

    def __init__(self) -> None:
        self._groups: dict[Hashable, deque[_T]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._groups.values()))

    def __iter__(self) -> Iterator[_T]:
        """Iterate in the order of service."""
        return filter(None, chain.from_iterable(zip_longest(*self._groups.values())))

    def count(self, group: Hashable) -> int:
        return len(self._groups.get(group, ()))

    def add(self, group: Hashable, item: _T) -> None:
        self._groups.setdefault(group, deque()).append(item)

    def groups(self) -> list[Hashable]:
        return list(self._groups)

    def pop(self, group: Hashable) -> _T:
        """Take out a group's first item."""
        self.remove(group, item := self._groups[group][0])
        return item

    def remove(self, group: Hashable, item: _T) -> None:
        """Take an item out, and send its group to the back."""
        items = self._groups.pop(group)
        items.remove(item)
        if items:
            self._groups[group] = items

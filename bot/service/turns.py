"""Costly work takes turns between servers."""

import asyncio
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import asynccontextmanager
from functools import partial
from typing import ParamSpec, TypeVar
from weakref import WeakValueDictionary

from antilang.generator import Generator

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Worker:
    """Runs drawing, masking and other work for the processor between the model's steps, off the event loop."""

    def __init__(self, generator: Generator) -> None:
        self._generator = generator

    async def run(self, group: Hashable, work: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        """Keep each piece of work short: nothing else runs until it ends."""
        return await self._generator.run_between_steps(partial(work, *args, **kwargs), group)


class Turns:
    """A lock at which each group has at most one waiter, so that groups take turns."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._group_locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def take(self, group: Hashable) -> AsyncIterator[None]:
        async with self._group_locks.setdefault(group, asyncio.Lock()), self._lock:
            yield

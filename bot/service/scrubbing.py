"""When to rewrite the database, so that deleted data leaves the file."""

import asyncio
import logging
import time

from bot.service.admission import Admission
from bot.store import Store

log = logging.getLogger(__name__)

_HOUR = 60 * 60
_AT_THE_LATEST = 20 * _HOUR
_AT_MOST_EVERY = 4 * _HOUR
"""A large file takes seconds and wears the disk, and somebody deletes something all the time."""


class Scrubber:
    """Rewrites at a quiet moment and gives way to any write, until it is so late that writes must wait instead."""

    def __init__(self, store: Store, admission: Admission) -> None:
        self._store = store
        self._admission = admission
        self._last: float | None = None
        self._stopping = False
        self._under_way = asyncio.Lock()

    async def at_start(self) -> None:
        if await self._store.meta.scrub_due_since() is not None:
            await self._scrub(insist=True)

    async def if_it_is_time(self) -> None:
        since = await self._store.meta.scrub_due_since()
        if since is None:
            return
        overdue = time.time() - since >= _AT_THE_LATEST
        rested = self._last is None or time.monotonic() - self._last >= _AT_MOST_EVERY
        if (overdue or (rested and self._admission.is_idle)) and await self._scrub(insist=overdue):
            self._last = time.monotonic()

    async def stop(self) -> None:
        """Abandon a rewrite that is under way, and wait until the database can be written again."""
        self._stopping = True
        async with self._under_way:
            pass

    async def _scrub(self, *, insist: bool) -> bool:
        database = self._store.database
        async with self._under_way:
            done = not self._stopping and await database.scrub(
                give_way=lambda: self._stopping or (not insist and database.waiting_writes > 0)
            )
        if done:
            log.info("Cleared deleted data from the database file")
        return done

"""A member's own data, and forgetting on time."""

import time

from bot.errors import StorageError
from bot.service import explorer
from bot.service.desk import Desk
from bot.service.servers import Servers
from bot.store import Store
from bot.types import Account

SERVER_KEPT_DAYS = 30

_DAY = 24 * 60 * 60


class Privacy:
    def __init__(self, store: Store, desk: Desk, servers: Servers) -> None:
        self._store = store
        self._desk = desk
        self._servers = servers

    async def account(self, user_id: int) -> Account:
        store = self._store
        return Account(
            user_id=user_id,
            run_ids=tuple(await store.runs.ids_by(user_id)),
            starred=tuple(await store.gallery.starred_by(user_id)),
            reports=tuple(await store.reports.filed_by(user_id)),
            explorations=tuple(await store.explorations.owned_by(user_id)),
        )

    async def erase(self, user_id: int) -> bool:
        """Delete all of a member's data. Return False if clearing its traces from the file must wait for a sweep."""
        self._desk.erase(user_id)
        await self._store.erasure.member(user_id)
        try:
            return await self._scrub()
        except StorageError:
            return False

    async def sweep(self) -> None:
        """Erase what has been kept long enough."""
        now = int(time.time())
        await self._store.explorations.expire(now - explorer.KEPT_DAYS * _DAY)
        await self._servers.erase_removed_before(now - SERVER_KEPT_DAYS * _DAY)
        await self._scrub()

    async def _scrub(self) -> bool:
        await self._store.erasure.scrub()
        return await self._store.erasure.empty_log()

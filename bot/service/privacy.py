"""A member's own data, and how long everything is kept."""

import time
from collections.abc import AsyncIterator

from antilang.render.decoding import Masker
from antilang.render.export import Json
from bot.domain.explorations import KEPT_DAYS
from bot.domain.exports import snowflake
from bot.domain.guilds import KEPT_DAYS_AFTER_REMOVAL
from bot.domain.moderation import REPORT_KEPT_DAYS
from bot.domain.viewer import Viewer
from bot.service.admission import Admission
from bot.service.archive import Archive
from bot.service.guilds import GuildService
from bot.service.turns import Worker
from bot.store import Store

_EXPORT_BATCH = 5
_DAY = 24 * 60 * 60


class PrivacyService:
    """Exports and erases a member's data, and erases what has been kept long enough."""

    def __init__(self, store: Store, admission: Admission, guilds: GuildService, worker: Worker) -> None:
        self._store = store
        self._admission = admission
        self._guilds = guilds
        self._worker = worker

    async def count_runs(self, user_id: int) -> int:
        return len(await self._store.runs.ids_by(user_id))

    async def export(self, member: Viewer, mask: Masker, limit: int) -> AsyncIterator[tuple[str, bytes]]:
        """Yield the name and bytes of each zip file of a member's data. None is larger than `limit`."""
        account: Json = {"user_id": snowflake(member.user_id)}
        for store in self._store.all:
            account |= await store.export_member(member.user_id)
        archive = await self._worker.run(member.group, Archive, account, mask, limit)
        run_ids = await self._store.runs.ids_by(member.user_id)
        for start in range(0, len(run_ids), _EXPORT_BATCH):
            runs = await self._store.runs.get_many(run_ids[start : start + _EXPORT_BATCH])
            for full in await self._worker.run(member.group, archive.add_all, runs):
                yield full
        yield await self._worker.run(member.group, archive.close)

    async def erase(self, user_id: int) -> list[int]:
        """Delete all of a member's data. Return the posts to take down."""
        self._admission.discard(lambda member: member.user_id == user_id)
        return await self._store.erasure.member(user_id)

    async def sweep(self) -> None:
        """Erase what has been kept long enough."""
        now = int(time.time())
        await self._store.explorations.expire(now - KEPT_DAYS * _DAY)
        await self._store.games.expire(now - KEPT_DAYS * _DAY)
        await self._store.erasure.reports_before(now - REPORT_KEPT_DAYS * _DAY)
        await self._store.posts.forget_abandoned()
        await self._guilds.erase_removed_before(now - KEPT_DAYS_AFTER_REMOVAL * _DAY)

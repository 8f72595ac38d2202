"""Reports, and removing what was reported."""

from antilang.errors import UserError
from antilang.generator import well_formed
from bot.domain.community import Report
from bot.domain.runs import Run
from bot.domain.viewer import Viewer
from bot.service.access import can_remove
from bot.service.guilds import GuildService
from bot.service.runs import RunService
from bot.store import Store


class ModerationService:
    """Moderators see no more runs than other members. A report hands them a copy of one."""

    def __init__(self, store: Store, runs: RunService, guilds: GuildService) -> None:
        self._store = store
        self._runs = runs
        self._guilds = guilds

    async def report(self, viewer: Viewer, run_id: int, reason: str, *, to_moderators: bool) -> None:
        """File a report with the moderators of the run's server, or else with the operator."""
        run = await self._runs.get(viewer, run_id)
        guild_id = run.guild_id if to_moderators else None
        channel_id = self._guilds.settings(guild_id).reports_channel_id
        if not await self._store.reports.add(run.id, guild_id, viewer.user_id, well_formed(reason).strip(), channel_id):
            raise UserError("You have already reported this, and the report is still open.")

    async def queue(self, viewer: Viewer, limit: int) -> tuple[list[tuple[Report, Run]], int]:
        """Return the server's oldest open reports, and how many there are in all."""
        _require_moderator(viewer)
        reports = await self._store.reports.waiting(viewer.guild_id)
        return await self._with_runs(reports[:limit]), len(reports)

    async def close(self, viewer: Viewer, report_id: int, *, remove: bool) -> None:
        """Dismiss a report of the viewer's server, or remove the run that it is about."""
        _require_moderator(viewer)
        await self._close(viewer.guild_id, report_id, remove=remove)

    async def remove(self, viewer: Viewer, run_id: int) -> None:
        run = await self._runs.get(viewer, run_id)
        if not can_remove(run, viewer):
            raise UserError("That needs the Manage Messages permission where the result was made.")
        await self._store.erasure.run(run.id)

    async def operator_queue(self) -> list[tuple[Report, Run]]:
        """Return the reports from where there are no moderators: DMs, and servers without the bot."""
        return await self._with_runs(await self._store.reports.waiting(None))

    async def operator_close(self, report_id: int, *, remove: bool) -> None:
        await self._close(None, report_id, remove=remove)

    async def _close(self, guild_id: int | None, report_id: int, *, remove: bool) -> None:
        report = await self._store.reports.get(report_id)
        if report is None or report.guild_id != guild_id:
            raise UserError("That report is not open. It may have been dealt with already.")
        await (self._store.erasure.run(report.run_id) if remove else self._store.reports.dismiss(report.id))

    async def _with_runs(self, reports: list[Report]) -> list[tuple[Report, Run]]:
        runs = {run.id: run for run in await self._store.runs.get_many(list({report.run_id for report in reports}))}
        return [(report, runs[report.run_id]) for report in reports if report.run_id in runs]


def _require_moderator(viewer: Viewer) -> None:
    if not viewer.moderator or viewer.guild_id is None:
        raise UserError("That needs the Manage Messages permission for the whole server.")

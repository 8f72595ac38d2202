"""Filing reports, and the moderators' list of them."""

from cachetools import TTLCache

from antilang.errors import UserError
from antilang.render.text import well_formed
from bot.domain.moderation import Report, Subject
from bot.domain.viewer import Viewer
from bot.service.access import require_moderator
from bot.service.guilds import GuildService
from bot.service.rates import Rate
from bot.service.runs import RunService
from bot.store import Store

PAGE_REPORTS = 3
REPORTS_AN_HOUR = 5


class ReportService:
    """Moderators see no more runs than other members. A report hands them a copy of one."""

    def __init__(self, store: Store, runs: RunService, guilds: GuildService) -> None:
        self._store = store
        self._runs = runs
        self._guilds = guilds
        self._rate = Rate(60 * 60)
        self._drafts: TTLCache[int, tuple[Subject, str]] = TTLCache(maxsize=500, ttl=15 * 60)
        """What each member's open report form is about."""

    async def begin_on_run(self, viewer: Viewer, run_id: int) -> None:
        """Copy a run as its report form opens, so that its author cannot delete it from under the reporter."""
        self._require_allowance(viewer)
        run = await self._runs.get(viewer, run_id)
        title = [run.share.title] if run.share and run.share.title else []
        text = "\n\n".join([*title, *(generation.raw.decode(errors="replace") for generation in run.generations)])
        self._drafts[viewer.user_id] = Subject.of(run), text

    async def begin_on_message(self, viewer: Viewer, message_id: int, shown: str) -> None:
        """Copy a public score or exploration. A scored text is stored nowhere, so its copy is what was `shown`."""
        self._require_allowance(viewer)
        subject = await self._runs.public_message(viewer, message_id)
        state = await self._store.explorations.get(await self._store.messages.exploration_id(message_id) or 0)
        if state and not state.private:
            shown = state.as_generation.raw.decode(errors="replace")
        self._drafts[viewer.user_id] = subject, shown

    async def report_run(self, viewer: Viewer, run_id: int, reason: str) -> int | None:
        """File a report. Return the server whose moderators get it, or None if the operator does."""
        draft = self._drafts.get(viewer.user_id)
        if draft is None or draft[0].run_id != run_id:  # As after a restart.
            await self.begin_on_run(viewer, run_id)
        return await self._file(viewer, *self._drafts.pop(viewer.user_id), reason)

    async def report_message(self, viewer: Viewer, message_id: int, shown: str, reason: str) -> int | None:
        draft = self._drafts.get(viewer.user_id)
        if draft is None or draft[0].message_id != message_id:
            await self.begin_on_message(viewer, message_id, shown)
        return await self._file(viewer, *self._drafts.pop(viewer.user_id), reason)

    async def page(self, viewer: Viewer, number: int) -> tuple[list[Report], int, int]:
        """Return a page of the server's reports, its number and how many there are. Past the end, give the last."""
        require_moderator(viewer)
        total = len(await self._store.reports.waiting_ids(viewer.guild_id))
        number = max(0, min(number, (total - 1) // PAGE_REPORTS))
        return await self._store.reports.waiting(viewer.guild_id, PAGE_REPORTS, number * PAGE_REPORTS), number, total

    async def page_of(self, report: Report) -> int:
        return (
            sum(other < report.id for other in await self._store.reports.waiting_ids(report.guild_id)) // PAGE_REPORTS
        )

    async def for_moderator(self, viewer: Viewer, report_id: int) -> Report:
        require_moderator(viewer)
        return await self._open(viewer.guild_id, report_id)

    async def for_operator(self, report_id: int) -> Report:
        return await self._open(None, report_id)

    async def operator_queue(self) -> list[Report]:
        """Return the reports from where there are no moderators: DMs, and servers without the bot."""
        return await self._store.reports.waiting(None)

    async def dismiss(self, report: Report) -> list[int]:
        """Close a report. Return the posts to take down."""
        return await self._store.erasure.report(report.id)

    async def dismiss_all_from_its_reporter(self, report: Report) -> list[int]:
        return await self._store.erasure.reports_by(report.reporter_id, report.guild_id)

    async def _open(self, guild_id: int | None, report_id: int) -> Report:
        report = await self._store.reports.get(report_id)
        if report is None or report.guild_id != guild_id:
            raise UserError("That report is not open. It may have been dealt with already.")
        return report

    async def _file(self, viewer: Viewer, subject: Subject, text: str, reason: str) -> int | None:
        self._require_allowance(viewer)
        self._rate.record((viewer.moderated_guild_id, viewer.user_id))
        guild_id = viewer.moderated_guild_id if subject.guild_id == viewer.guild_id else None
        channel_id = self._guilds.settings(guild_id).reports_channel_id
        if not await self._store.reports.add(viewer, well_formed(reason).strip(), subject, text, guild_id, channel_id):
            raise UserError("You have already reported this, and the report is still open.")
        return guild_id

    def _require_allowance(self, viewer: Viewer) -> None:
        if not self._rate.allows((viewer.moderated_guild_id, viewer.user_id), REPORTS_AN_HOUR):
            raise UserError(
                f"You have sent {REPORTS_AN_HOUR} reports in the last hour, which is the limit. "
                "If it cannot wait, tell a moderator directly."
            )

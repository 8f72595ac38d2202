"""Open reports. One that was dealt with is deleted."""

from collections.abc import Mapping
from dataclasses import astuple

from bot.domain.exports import TypedText, iso_time
from bot.domain.moderation import Report, Subject
from bot.domain.viewer import Viewer
from bot.store.base import TableStore
from bot.store.database import Row

_SUBJECT = "author_id, author_name, subject_guild_id, channel_id, message_id, run_id, age_restricted"
"""In the order of `Subject`'s fields."""


class ReportStore(TableStore):
    """A report belongs to the member who filed it. Erasing the reported member leaves it whole."""

    tables = ("reports",)
    erase_member = ("DELETE FROM reports WHERE reporter_id = :id",)
    erase_guild = ("DELETE FROM reports WHERE guild_id = :id",)

    async def export_member(self, user_id: int) -> Mapping[str, object]:
        return {
            "reports": [
                {
                    "run": report.subject.run_id,
                    "reason": TypedText(report.reason),
                    "created_at": iso_time(report.created_at),
                }
                for report in await self._where("reporter_id", user_id)
            ]
        }

    async def add(
        self, reporter: Viewer, reason: str, subject: Subject, text: str, guild_id: int | None, post_in: int | None
    ) -> bool:
        """File a report, and queue its post in the outbox. Return False if the member has already reported this."""
        async with self._database.transaction() as queries:
            report_id = await queries.value(
                f"""INSERT INTO reports (guild_id, reporter_id, reporter_name, reason, text, {_SUBJECT})
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id""",
                (guild_id, reporter.user_id, reporter.name, reason, text.encode(), *astuple(subject)),
            )
            if report_id and post_in:
                await queries.run(
                    "INSERT INTO posts (guild_id, channel_id, report_id) VALUES (?, ?, ?)",
                    (guild_id, post_in, report_id),
                )
        return report_id is not None

    async def get(self, report_id: int) -> Report | None:
        return next(iter(await self._where("id", report_id)), None)

    async def waiting(self, guild_id: int | None, limit: int = -1, offset: int = 0) -> list[Report]:
        return await self._where("guild_id", guild_id, limit, offset)

    async def waiting_ids(self, guild_id: int | None) -> list[int]:
        return await self._database.read.column("SELECT id FROM reports WHERE guild_id IS ? ORDER BY id", (guild_id,))

    async def _where(self, column: str, value: int | None, limit: int = -1, offset: int = 0) -> list[Report]:
        rows = await self._database.read.run(
            f"""SELECT id, guild_id, reporter_id, reporter_name, reason, created_at, {_SUBJECT}, text
            FROM reports WHERE {column} IS ? ORDER BY id LIMIT ? OFFSET ?""",
            (value, limit, offset),
        )
        return [_report(row) for row in rows]


def _report(row: Row) -> Report:
    report_id, guild_id, reporter_id, name, reason, created_at, *subject, text = row
    copy = text.decode(errors="replace")
    return Report(report_id, guild_id, reporter_id, name, reason, created_at, Subject(*subject), copy)

"""Open reports. One that was dealt with is deleted."""

from collections.abc import Mapping

from bot.domain.community import Report
from bot.domain.exports import TypedText, iso_time
from bot.store.base import TableStore


class ReportStore(TableStore):
    """A report belongs to the member who filed it."""

    tables = ("reports",)
    erase_member = ("DELETE FROM reports WHERE reporter_id = :id",)
    erase_guild = ("DELETE FROM reports WHERE guild_id = :id",)

    async def export_member(self, user_id: int) -> Mapping[str, object]:
        return {
            "reports": [
                {"run": report.run_id, "reason": TypedText(report.reason), "created_at": iso_time(report.created_at)}
                for report in await self._where("reporter_id", user_id)
            ]
        }

    async def add(self, run_id: int, guild_id: int | None, reporter_id: int, reason: str, post_in: int | None) -> bool:
        """File a report, and queue its post in the outbox. Return False if the member has already reported the run."""
        async with self._database.transaction() as queries:
            report_id = await queries.value(
                """INSERT INTO reports (run_id, guild_id, reporter_id, reason) SELECT id, ?, ?, ? FROM runs WHERE id = ?
                ON CONFLICT DO NOTHING RETURNING id""",
                (guild_id, reporter_id, reason, run_id),
            )
            if report_id and post_in:
                await queries.run(
                    "INSERT INTO posts (guild_id, channel_id, report_id) VALUES (?, ?, ?)",
                    (guild_id, post_in, report_id),
                )
        return report_id is not None

    async def get(self, report_id: int) -> Report | None:
        return next(iter(await self._where("id", report_id)), None)

    async def waiting(self, guild_id: int | None) -> list[Report]:
        return await self._where("guild_id", guild_id)

    async def dismiss(self, report_id: int) -> None:
        await self._database.write("DELETE FROM reports WHERE id = ?", (report_id,))

    async def _where(self, column: str, value: int | None) -> list[Report]:
        rows = await self._database.read.run(f"SELECT * FROM reports WHERE {column} IS ? ORDER BY id", (value,))
        return [Report(**row) for row in rows]

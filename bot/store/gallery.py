"""Shares and stars."""

import json
import time
import unicodedata
from collections.abc import Mapping

from bot.domain.community import Leader, Listing, PostedList
from bot.domain.runs import Run
from bot.domain.viewer import Viewer
from bot.store.base import TableStore

_DAY = 24 * 60 * 60

# This filter only keeps pages full. The access rule is `can_see`, which each listed run still has to pass.
_HERE = "shares WHERE guild_id = :guild AND age_restricted <= :age_restricted"
_BEST = "ORDER BY stars DESC, shared_at DESC"
_NEWEST = "ORDER BY shared_at DESC"
_PERIODS = {
    Listing.TOP_WEEK: f"AND shared_at >= unixepoch() - {7 * _DAY}",
    Listing.TOP_MONTH: f"AND shared_at >= unixepoch() - {30 * _DAY}",
    Listing.TOP_ALL: "",
}
_LISTINGS = {
    **{listing: f"{period} {_BEST}" for listing, period in _PERIODS.items()},
    Listing.NEW: _NEWEST,
    Listing.SEARCH: f"AND instr(folded, :query) {_NEWEST}",
}


class GalleryStore(TableStore):
    """A share is exported and erased with its run, and takes its stars and its places in posted lists with it."""

    tables = ("shares", "stars", "posted_lists", "posted_list_entries")
    erase_member = ("DELETE FROM stars WHERE user_id = :id",)
    erase_guild = ()

    async def export_member(self, user_id: int) -> Mapping[str, object]:
        return {"starred": await self._database.read.column("SELECT run_id FROM stars WHERE user_id = ?", (user_id,))}

    async def share(self, run: Run, title: str, post_in: int | None) -> bool:
        """Share a run, and queue its post in the outbox. Return False if it was already shared, or is gone."""
        text = "\n".join([title, *(generation.raw.decode(errors="replace") for generation in run.generations)])
        async with self._database.transaction() as queries:
            shared = await queries.run(
                """INSERT INTO shares (run_id, guild_id, author_id, age_restricted, shared_at, title, folded)
                SELECT id, guild_id, author_id, age_restricted, ?, ?, ? FROM runs WHERE id = ?
                ON CONFLICT DO NOTHING RETURNING run_id""",
                (int(time.time()), title, fold(text), run.id),
            )
            if shared and post_in:
                await queries.run(
                    "INSERT INTO posts (guild_id, channel_id, run_id, shown_run_id, author_id) VALUES (?, ?, ?, ?, ?)",
                    (run.guild_id, post_in, run.id, run.id, run.author_id),
                )
        return bool(shared)

    async def unnamed_authors(self, limit: int) -> list[int]:
        """List members with a share that was stored without their name."""
        return await self._database.read.column(
            """SELECT DISTINCT runs.author_id FROM shares CROSS JOIN runs ON runs.id = run_id
            WHERE author_name = '' LIMIT ?""",
            (limit,),
        )

    async def name_author(self, user_id: int, name: str) -> None:
        await self._database.write(
            "UPDATE runs SET author_name = ? WHERE author_id = ? AND author_name = ''", (name, user_id)
        )

    async def toggle_star(self, run_id: int, user_id: int) -> bool:
        """Give a star or take it back, and say whether the member now has one on the run."""
        async with self._database.transaction() as queries:
            if await queries.run("DELETE FROM stars WHERE run_id = ? AND user_id = ? RETURNING 1", (run_id, user_id)):
                return False
            return bool(
                await queries.run(
                    "INSERT INTO stars SELECT run_id, ? FROM shares WHERE run_id = ? RETURNING 1", (user_id, run_id)
                )
            )

    async def listed(self, viewer: Viewer, listing: Listing, query: str, limit: int, offset: int) -> list[int]:
        return await self._database.read.column(
            f"SELECT run_id FROM {_HERE} {_LISTINGS[listing]}, run_id DESC LIMIT :limit OFFSET :offset",
            _here(viewer, query=fold(query), limit=limit, offset=offset),
        )

    async def numbered(self, viewer: Viewer, digits: str, limit: int) -> list[int]:
        """List the shares whose number starts with these digits, the shortest number first."""
        return await self._database.read.column(
            f"SELECT run_id FROM {_HERE} AND instr(run_id, :digits) = 1 ORDER BY run_id LIMIT :limit",
            _here(viewer, digits=digits, limit=limit),
        )

    async def random(self, viewer: Viewer) -> list[int]:
        return await self._database.read.column(f"SELECT run_id FROM {_HERE} ORDER BY random() LIMIT 1", _here(viewer))

    async def leaders(self, viewer: Viewer, period: Listing, limit: int, offset: int) -> list[Leader]:
        return await self._leaders(f"{_HERE} {_PERIODS[period]}", _here(viewer, limit=limit, offset=offset))

    async def record_posted(self, viewer: Viewer, message_id: int, posted: PostedList) -> None:
        """Note which finds are behind a posted list, so that it is drawn again when one of them goes."""
        ids = [run.id for run in posted.runs or ()], [leader.user_id for leader in posted.leaders or ()]
        async with self._database.transaction() as queries:
            values = message_id, posted.listing, posted.leaders is not None
            await queries.run("INSERT INTO posted_lists VALUES (?, ?, ?)", values)
            await queries.run(
                f"""INSERT INTO posted_list_entries SELECT :message, run_id, author_id, stars
                FROM {_HERE} {_PERIODS[posted.listing]}
                AND (run_id IN (SELECT value FROM json_each(:runs))
                OR author_id IN (SELECT value FROM json_each(:leaders)))""",
                _here(viewer, message=message_id, runs=json.dumps(ids[0]), leaders=json.dumps(ids[1])),
            )

    async def posted(self, message_id: int) -> tuple[Listing, bool] | None:
        """Return a posted list's period, and whether it is one of leaders."""
        rows = await self._database.read.run("SELECT * FROM posted_lists WHERE message_id = ?", (message_id,))
        return next(((Listing(row["listing"]), bool(row["of_leaders"])) for row in rows), None)

    async def posted_stars(self, message_id: int) -> dict[int, int]:
        """Give the stars that each remaining find had when it was posted, the best first."""
        rows = await self._database.read.run(
            "SELECT run_id, stars FROM posted_list_entries WHERE message_id = ? ORDER BY 2 DESC, 1 DESC", (message_id,)
        )
        return {row["run_id"]: row["stars"] for row in rows}

    async def posted_leaders(self, message_id: int) -> list[Leader]:
        source = "posted_list_entries WHERE message_id = :message"
        return await self._leaders(source, {"message": message_id, "limit": -1, "offset": 0})

    async def _leaders(self, source: str, parameters: Mapping[str, object]) -> list[Leader]:
        rows = await self._database.read.run(
            f"""SELECT best.author_id, author_name, total, finds FROM (
                SELECT author_id, sum(stars) AS total, count(*) AS finds, max(run_id) AS newest FROM {source}
                GROUP BY author_id ORDER BY 2 DESC, 3 DESC, 1 LIMIT :limit OFFSET :offset
            ) AS best JOIN runs ON runs.id = newest ORDER BY 3 DESC, 4 DESC, 1""",
            parameters,
        )
        return [Leader(*row) for row in rows]


def _here(viewer: Viewer, **more: object) -> dict[str, object]:
    return {"guild": viewer.guild_id, "age_restricted": viewer.age_restricted, **more}


def fold(text: str) -> bytes:
    """Drop the differences that a search ignores: case, composition, and a phone's curly apostrophe."""
    return unicodedata.normalize("NFC", text.casefold()).replace("’", "'").encode()

"""Runs and their generations."""

import json
import time
from collections.abc import Mapping, Sequence
from itertools import groupby

from antilang.generation import Finish, Generation
from bot.domain.runs import Origin, Run, RunRequest, Share
from bot.domain.viewer import Viewer
from bot.store import packing
from bot.store.base import TableStore
from bot.store.database import Database, Row
from bot.store.requests import COLUMNS, RequestStore


class RunStore(TableStore):
    """Deleting a run also deletes its generations, share and stars, through their foreign keys."""

    tables = ("runs", "generations")
    erase_member = ("DELETE FROM runs WHERE author_id = :id",)
    erase_guild = ("DELETE FROM runs WHERE guild_id = :id",)

    def __init__(self, database: Database, requests: RequestStore) -> None:
        super().__init__(database)
        self._requests = requests

    async def export_member(self, user_id: int) -> Mapping[str, object]:
        """List the runs' numbers. Each run is a file of its own in the export."""
        return {"runs": await self.ids_by(user_id)}

    async def add(
        self, run_request: RunRequest, author: Viewer, message_id: int | None, generations: Sequence[Generation]
    ) -> Run:
        rows = [(*await self._requests.pack(g.request), g.finish, packing.pack_tokens(g.tokens)) for g in generations]
        fields = (
            author.user_id,
            author.guild_id,
            author.channel_id,
            message_id,
            run_request.private,
            run_request.age_restricted or author.may_be_age_restricted,
            run_request.origin,
            run_request.parent_id,
            int(time.time()),
        )
        async with self._database.transaction() as queries:
            run_id = await queries.value(
                """INSERT INTO runs (author_id, guild_id, channel_id, message_id, private, age_restricted, origin,
                parent_id, created_at, author_name, flagged) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
                (*fields, author.name, run_request.flagged),
            )
            for position, row in enumerate(rows):
                await queries.run(
                    f"""INSERT INTO generations (run_id, position, {COLUMNS}, finish, tokens)
                    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
                    (run_id, position, *row),
                )
        return Run(run_id, *fields, tuple(generations), author_name=author.name, flagged=run_request.flagged)

    async def get(self, run_id: int) -> Run | None:
        return next(iter(await self.get_many([run_id])), None)

    async def get_many(self, run_ids: Sequence[int]) -> list[Run]:
        """Return those of the runs that exist, in the order asked for."""
        rows = await self._database.read.run(
            """SELECT runs.*, generations.*, title, stars, shared_at
            FROM json_each(?) AS wanted
            JOIN runs ON runs.id = wanted.value
            JOIN generations ON generations.run_id = runs.id
            LEFT JOIN shares ON shares.run_id = runs.id
            ORDER BY wanted.key, position""",
            (json.dumps(list(run_ids)),),
        )
        return [await self._run(list(group)) for _, group in groupby(rows, key=lambda row: row["id"])]

    async def ids_by(self, author_id: int, limit: int = -1, offset: int = 0) -> list[int]:
        """List a member's runs, the newest first."""
        return await self._database.read.column(
            "SELECT id FROM runs WHERE author_id = ? ORDER BY id DESC LIMIT ? OFFSET ?", (author_id, limit, offset)
        )

    async def _run(self, rows: list[Row]) -> Run:
        generations = [
            Generation(await self._requests.unpack(row), packing.unpack_tokens(row["tokens"]), Finish(row["finish"]))
            for row in rows
        ]
        row = rows[0]
        return Run(
            id=row["id"],
            author_id=row["author_id"],
            guild_id=row["guild_id"],
            channel_id=row["channel_id"],
            message_id=row["message_id"],
            private=bool(row["private"]),
            age_restricted=bool(row["age_restricted"]),
            origin=Origin(row["origin"]),
            parent_id=row["parent_id"],
            created_at=row["created_at"],
            generations=tuple(generations),
            share=None if row["shared_at"] is None else Share(row["title"], row["stars"], row["shared_at"]),
            author_name=row["author_name"],
            flagged=bool(row["flagged"]),
        )

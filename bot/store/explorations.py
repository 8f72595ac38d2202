"""The state of each `/explore`."""

from collections.abc import Mapping

from antilang.generation import Request
from antilang.render.export import request_record
from bot.domain.explorations import Exploration
from bot.domain.exports import TypedText
from bot.domain.viewer import Viewer
from bot.store import packing
from bot.store.base import TableStore
from bot.store.database import Database
from bot.store.requests import COLUMNS, RequestStore


class ExplorationStore(TableStore):
    """An exploration is kept until it is finished or has been idle too long."""

    tables = ("explorations",)
    erase_member = ("DELETE FROM explorations WHERE owner_id = :id",)
    erase_guild = ("DELETE FROM explorations WHERE guild_id = :id",)

    def __init__(self, database: Database, requests: RequestStore) -> None:
        super().__init__(database)
        self._requests = requests

    async def export_member(self, user_id: int) -> Mapping[str, object]:
        requests = [state.request for state in await self._where("owner_id", user_id)]
        return {
            "explorations": [
                request_record(request, TypedText(request.prompt.raw.decode(errors="replace")))
                | {"picked_ids": request.chosen}
                for request in requests
            ]
        }

    async def add(self, owner: Viewer, request: Request, *, private: bool) -> Exploration:
        (row,) = await self._database.write(
            f"""INSERT INTO explorations (owner_id, guild_id, private, {COLUMNS})
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
            (owner.user_id, owner.guild_id, private, *await self._requests.pack(request)),
        )
        return Exploration(row["id"], owner.user_id, private, request)

    async def get(self, exploration_id: int) -> Exploration | None:
        return next(iter(await self._where("id", exploration_id)), None)

    async def update(self, state: Exploration) -> None:
        chosen, sampler = packing.pack_ids(state.request.chosen), packing.pack_sampler(state.request.sampler)
        await self._database.write(
            """UPDATE explorations SET chosen = ?, sampler = ?, private = ?, flipped = ?, revision = ?,
            updated_at = unixepoch() WHERE id = ?""",
            (chosen, sampler, state.private, state.flipped, state.revision, state.id),
        )

    async def delete(self, exploration_id: int) -> None:
        await self._database.write("DELETE FROM explorations WHERE id = ?", (exploration_id,))

    async def expire(self, idle_since: int) -> None:
        await self._database.write("DELETE FROM explorations WHERE updated_at < ?", (idle_since,))

    async def _where(self, column: str, value: int) -> list[Exploration]:
        return [
            Exploration(
                id=row["id"],
                owner_id=row["owner_id"],
                private=bool(row["private"]),
                request=await self._requests.unpack(row),
                flipped=bool(row["flipped"]),
                revision=row["revision"],
            )
            for row in await self._database.read.run(f"SELECT * FROM explorations WHERE {column} = ?", (value,))
        ]

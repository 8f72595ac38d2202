"""Games of `/guess`, and their votes."""

import json
from collections.abc import Mapping
from dataclasses import asdict, astuple, replace

from antilang.generation import Alternative
from bot.domain.exports import TypedText
from bot.domain.games import Game, Vote
from bot.store.base import TableStore
from bot.store.database import Database
from bot.store.requests import COLUMNS, RequestStore

_STATE = f"question, options, revealed, moved_at, {COLUMNS}"


class GameStore(TableStore):
    """Erasing a game's owner deletes the game. Erasing a voter has its message drawn again without them."""

    tables = ("games", "votes")
    erase_member = ("DELETE FROM games WHERE owner_id = :id", "DELETE FROM votes WHERE user_id = :id")
    erase_guild = ("DELETE FROM games WHERE guild_id = :id",)

    def __init__(self, database: Database, requests: RequestStore) -> None:
        super().__init__(database)
        self._requests = requests

    async def export_member(self, user_id: int) -> Mapping[str, object]:
        read = self._database.read
        games = await read.run("SELECT id, prompt FROM games WHERE owner_id = ?", (user_id,))
        votes = await read.run(
            "SELECT game_id, question, name, option, correct FROM votes WHERE user_id = ?", (user_id,)
        )
        return {
            "games": [{"game": game, "text": TypedText(prompt.decode(errors="replace"))} for game, prompt in games],
            "votes": [
                {
                    "game": game,
                    "question": question,
                    "your_name": TypedText(name),
                    "option": option,
                    "right": bool(right),
                }
                for game, question, name, option, right in votes
            ],
        }

    async def add(self, game: Game, guild_id: int | None) -> Game:
        """Store a new game, and return it with its id."""
        (row,) = await self._database.write(
            f"""INSERT INTO games (owner_id, guild_id, message_id, least_likely, {_STATE})
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
            (game.owner_id, guild_id, game.message_id, game.least_likely, *await self._state(game)),
        )
        return replace(game, id=row["id"])

    async def update(self, game: Game) -> None:
        await self._database.write(
            f"UPDATE games SET ({_STATE}) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?), updated_at = unixepoch() WHERE id = ?",
            (*await self._state(game), game.id),
        )

    async def get(self, game_id: int) -> Game | None:
        return await self._where("id", game_id)

    async def shown_in(self, message_id: int) -> Game | None:
        return await self._where("message_id", message_id)

    async def add_vote(self, game_id: int, vote: Vote) -> bool:
        """Return False if the member has answered this question already, or it is closed."""
        return bool(
            await self._database.write(
                """INSERT INTO votes SELECT id, question, :user_id, :name, :option, :correct FROM games
                WHERE id = :game AND question = :question AND NOT revealed ON CONFLICT DO NOTHING RETURNING 1""",
                {"game": game_id, **asdict(vote)},
            )
        )

    async def expire(self, idle_since: int) -> None:
        await self._database.write("DELETE FROM games WHERE updated_at < ?", (idle_since,))

    async def _state(self, game: Game) -> tuple[object, ...]:
        options = json.dumps([astuple(option) for option in game.options])
        return game.question, options, game.revealed, game.moved_at, *await self._requests.pack(game.request)

    async def _where(self, column: str, value: int) -> Game | None:
        read = self._database.read
        for row in await read.run(f"SELECT * FROM games WHERE {column} = ?", (value,)):
            votes = await read.run(
                "SELECT question, user_id, name, option, correct FROM votes WHERE game_id = ? ORDER BY rowid",
                (row["id"],),
            )
            return Game(
                id=row["id"],
                owner_id=row["owner_id"],
                message_id=row["message_id"],
                least_likely=bool(row["least_likely"]),
                request=await self._requests.unpack(row),
                options=tuple(Alternative(*option) for option in json.loads(row["options"])),
                moved_at=row["moved_at"],
                question=row["question"],
                revealed=bool(row["revealed"]),
                votes=tuple(Vote(*vote) for vote in votes),
            )
        return None

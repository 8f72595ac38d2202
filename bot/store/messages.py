"""Who is behind each public message that is not a run: a score, exploration, game, lesson or list."""

from collections.abc import Mapping

from bot.domain.exports import TypedText, snowflake
from bot.domain.moderation import Subject
from bot.domain.viewer import Viewer
from bot.store.base import TableStore

_COLUMNS = "author_id, author_name, guild_id, channel_id, message_id, age_restricted"


class PublicMessageStore(TableStore):
    """It holds ids and a name, and no text. Deleting a row takes its message down and ends what it shows."""

    tables = ("public_messages",)
    erase_member = ("DELETE FROM public_messages WHERE author_id = :id",)
    erase_guild = ("DELETE FROM public_messages WHERE guild_id = :id",)

    async def export_member(self, user_id: int) -> Mapping[str, object]:
        rows = await self._database.read.run("SELECT * FROM public_messages WHERE author_id = ?", (user_id,))
        return {
            "other_public_messages": [
                {
                    "server_id": snowflake(row["guild_id"]),
                    "channel_id": snowflake(row["channel_id"]),
                    "message_id": snowflake(row["message_id"]),
                    "your_name": TypedText(row["author_name"]),
                }
                for row in rows
            ]
        }

    async def add(self, author: Viewer, message_id: int, exploration_id: int | None) -> None:
        place = author.guild_id, author.channel_id, message_id, author.may_be_age_restricted
        await self._database.write(
            f"INSERT OR IGNORE INTO public_messages ({_COLUMNS}, exploration_id) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (author.user_id, author.name, *place, exploration_id),
        )

    async def get(self, message_id: int) -> Subject | None:
        rows = await self._database.read.run(
            f"SELECT {_COLUMNS} FROM public_messages WHERE message_id = ?", (message_id,)
        )
        return next((Subject(**row, run_id=None) for row in rows), None)

    async def exploration_id(self, message_id: int) -> int | None:
        found: int | None = await self._database.read.value(
            "SELECT exploration_id FROM public_messages WHERE message_id = ?", (message_id,)
        )
        return found

    async def forget(self, message_id: int) -> None:
        """Delete a row without what its trigger does."""
        async with self._database.transaction() as queries:
            await queries.run("UPDATE public_messages SET exploration_id = NULL WHERE message_id = ?", (message_id,))
            await queries.run("DELETE FROM public_messages WHERE message_id = ?", (message_id,))
            await queries.run("DELETE FROM posts WHERE message_id = ?", (message_id,))

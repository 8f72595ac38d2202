"""The deletions that also take messages out of Discord."""

from collections.abc import Sequence

from bot.domain.moderation import Subject
from bot.store.base import TableStore
from bot.store.database import Database

_ORPHANS = "SELECT id FROM posts WHERE run_id IS NULL AND report_id IS NULL AND note IS NULL"
_WITHOUT_MODERATORS = "coalesce(guild_id, 0) NOT IN (SELECT id FROM guilds WHERE removed_at IS NULL)"


class Erasure:
    """Each deletion is one transaction, and returns the ids of the posts that must now be taken down."""

    def __init__(self, database: Database, stores: Sequence[TableStore]) -> None:
        self._database = database
        self._stores = stores

    async def run(self, run_id: int) -> list[int]:
        return await self._delete("DELETE FROM runs WHERE id = :id", also="shown_run_id = :id", id=run_id)

    async def share(self, run_id: int) -> list[int]:
        return await self._delete("DELETE FROM shares WHERE run_id = :id", also="shown_run_id = :id", id=run_id)

    async def public_message(self, message_id: int) -> list[int]:
        return await self._delete(
            "DELETE FROM public_messages WHERE message_id = :id", also="message_id = :id", id=message_id
        )

    async def report(self, report_id: int) -> list[int]:
        return await self._delete("DELETE FROM reports WHERE id = :id", id=report_id)

    async def reports_by(self, reporter_id: int, guild_id: int | None) -> list[int]:
        statement = "DELETE FROM reports WHERE reporter_id = :id AND guild_id IS :guild"
        return await self._delete(statement, id=reporter_id, guild=guild_id)

    async def reports_before(self, moment: int) -> list[int]:
        return await self._delete("DELETE FROM reports WHERE copied_at < :moment", moment=moment)

    async def subject(self, subject: Subject) -> list[int]:
        """Delete something and the reports about it. A reported exploration may since have become a run."""
        return await self._delete(
            "DELETE FROM runs WHERE author_id = :author_id AND (id = :run_id OR message_id = :message_id)",
            "DELETE FROM public_messages WHERE message_id = :message_id",
            "DELETE FROM reports WHERE run_id = :run_id OR message_id = :message_id",
            also="shown_run_id = :run_id OR message_id = :message_id",
            author_id=subject.author_id,
            run_id=subject.run_id,
            message_id=subject.message_id,
        )

    async def all_public_by(self, author_id: int, guild_id: int | None) -> list[int]:
        """Delete what others can see of a member's in one server, or with None wherever there are no moderators."""
        theirs = f"author_id = :author AND {'guild_id = :guild' if guild_id else _WITHOUT_MODERATORS}"
        return await self._delete(
            f"DELETE FROM runs WHERE {theirs} AND (NOT private OR id IN (SELECT run_id FROM shares))",
            f"DELETE FROM public_messages WHERE {theirs}",
            "DELETE FROM votes WHERE user_id = :author AND game_id IN (SELECT id FROM games WHERE guild_id IS :guild)",
            "DELETE FROM reports WHERE author_id = :author AND guild_id IS :guild",
            also=theirs,
            author=author_id,
            guild=guild_id,
        )

    async def member(self, user_id: int) -> list[int]:
        return await self._delete(
            *(sql for store in self._stores for sql in store.erase_member), also="author_id = :id", id=user_id
        )

    async def guild(self, guild_id: int) -> None:
        await self._delete(*(sql for store in self._stores for sql in store.erase_guild), id=guild_id)

    async def _delete(self, *statements: str, also: str = "false", **parameters: object) -> list[int]:
        """Run statements. `also` picks posts that were due to be taken down before, and that the reply concerns."""
        async with self._database.transaction() as queries:
            before = set(await queries.column(f"{_ORPHANS} AND ({also}) IS NOT true", parameters))
            for statement in statements:
                await queries.run(statement, parameters)
            return [post_id for post_id in await queries.column(_ORPHANS) if post_id not in before]

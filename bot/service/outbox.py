"""What the bot has yet to do in Discord: posts to send, edit and delete, and its list of commands."""

from bot.domain.community import Post, Report
from bot.domain.runs import Run
from bot.store import Store

_COMMANDS = "synced commands"


class Outbox:
    """The publisher's list of work, and its record of what is done."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def guilds_due(self) -> list[int | None]:
        return await self._store.posts.guilds_due()

    async def due(self, guild_id: int | None) -> list[Post]:
        """List a server's posts that are to be sent, edited or deleted."""
        return await self._store.posts.due(guild_id)

    async def subject(self, post: Post) -> tuple[Run, Report | None] | None:
        """Return the shared or reported run that a post shows, or None if the post should not exist."""
        report = await self._store.reports.get(post.report_id) if post.report_id else None
        run_id = report.run_id if report else post.run_id
        run = await self._store.runs.get(run_id) if run_id else None
        return (run, report) if run and (report or run.share) else None

    async def begin_sending(self, post: Post, moment: int) -> bool:
        """Record that a send begins. Return False if the post was redirected meanwhile."""
        return await self._store.posts.mark_attempted(post, moment)

    async def mark_shown(self, post: Post, message_id: int, run: Run) -> None:
        await self._store.posts.mark_shown(post.id, message_id, run.share.stars if run.share else 0)

    async def forget(self, post: Post) -> None:
        await self._store.posts.forget(post.id)

    async def redraw_gallery(self, guild_id: int) -> None:
        await self._store.posts.redraw(guild_id)

    async def synced_commands(self) -> str | None:
        """Return the fingerprint of the commands as Discord last got them."""
        return await self._store.meta.get(_COMMANDS)

    async def mark_synced(self, fingerprint: str) -> None:
        await self._store.meta.set(_COMMANDS, fingerprint)

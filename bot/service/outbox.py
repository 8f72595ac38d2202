"""What the bot owes Discord: posts to send, edit and delete, and its list of commands."""

from bot.store import Store
from bot.types import Post, Report, Run

_COMMANDS = "synced commands"


class Outbox:
    def __init__(self, store: Store) -> None:
        self.posts = store.posts
        self._store = store

    async def subject(self, post: Post) -> tuple[Run, Report | None] | None:
        """Return the shared or reported run that a post shows, or None if the post should not exist."""
        report = await self._store.reports.get(post.report_id) if post.report_id else None
        run_id = report.run_id if report else post.run_id
        run = await self._store.runs.get(run_id) if run_id else None
        return (run, report) if run and (report or run.share) else None

    async def synced_commands(self) -> str | None:
        """Return the fingerprint of the commands as Discord last got them."""
        return await self._store.database.recall(_COMMANDS)

    async def mark_synced(self, fingerprint: str) -> None:
        await self._store.database.remember(_COMMANDS, fingerprint)

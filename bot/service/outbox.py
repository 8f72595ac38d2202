"""What the bot has yet to do in Discord: posts to send, edit and delete, and its list of commands."""

from collections.abc import Collection
from contextlib import suppress

from bot.domain.community import Post, PostedList
from bot.domain.games import Game
from bot.domain.moderation import Report, Subject
from bot.domain.runs import ProgressMessage, Run
from bot.errors import StorageError
from bot.service.gallery import GalleryService
from bot.service.guilds import GuildService
from bot.store import Store

_COMMANDS = "synced commands"


class Outbox:
    """The publisher's list of work, and its record of what is done."""

    def __init__(self, store: Store, guilds: GuildService, gallery: GalleryService) -> None:
        self._store = store
        self._guilds = guilds
        self._gallery = gallery
        self._finished: set[int] = set()

    async def guilds_due(self) -> list[int | None]:
        return await self._store.posts.guilds_due()

    async def due(self, guild_id: int | None) -> list[Post]:
        """List a server's posts that are to be sent, edited or deleted."""
        return await self._store.posts.due(guild_id)

    async def if_due(self, post_id: int) -> Post | None:
        return await self._store.posts.if_due(post_id)

    async def remaining(self, post_ids: Collection[int]) -> list[Post]:
        """Return those of the posts whose message is not known to be gone."""
        return await self._store.posts.existing(post_ids)

    async def content(self, post: Post) -> Run | Report | str | None:
        """Return the shared run, report or note that a post shows, or None if the post should not exist."""
        if post.report_id:
            return await self._store.reports.get(post.report_id)
        run = await self._store.runs.get(post.run_id) if post.run_id else None
        return run if run and run.share else post.note

    async def still_showing(self, post: Post) -> tuple[PostedList | Game, Subject] | None:
        """Return the list or game in an orphan's message. Such a message has lost only a part, and is drawn again."""
        if not (post.is_orphan and post.message_id and (author := await self._store.messages.get(post.message_id))):
            return None
        content = await self._gallery.posted_in(post.message_id) or await self._store.games.shown_in(post.message_id)
        return (content, author) if content else None

    async def add_note(self, guild_id: int, note: str) -> None:
        """Queue a line for the server's reports channel, if it has one."""
        if channel_id := self._guilds.settings(guild_id).reports_channel_id:
            await self._store.posts.add_note(guild_id, channel_id, note)

    async def deleted_in_discord(self, message_ids: Collection[int]) -> bool:
        """Forget posts whose messages are gone, withdraw their finds, and say whether there were any such finds."""
        posts = await self._store.posts.shown_as(message_ids)
        for post in posts:
            if post.run_id:
                await self._store.erasure.share(post.run_id)
            await self.forget(post)
        return any(post.run_id for post in posts)

    async def moderators_channels(self) -> list[int]:
        return await self._store.posts.moderators_channels()

    async def orphan_moderators_posts(self, channel_id: int) -> None:
        await self._store.posts.orphan_moderators_posts(channel_id)

    async def orphan(self, post: Post) -> None:
        """Part a post from what it shows, so that deleting its message withdraws nothing."""
        await self._store.posts.orphan(post.id)

    async def give_up_sending(self, post: Post) -> None:
        await self._store.posts.abandon_one(post.id)

    async def abandon(self, channel_id: int) -> None:
        await self._store.posts.abandon(channel_id)

    async def begin_sending(self, post: Post, moment: int) -> bool:
        """Record that a send begins. Return False if the post was redirected meanwhile."""
        return await self._store.posts.mark_attempted(post, moment)

    async def mark_shown(self, post: Post, message_id: int, stars: int) -> None:
        await self._store.posts.mark_shown(post.id, message_id, stars)

    async def forget(self, post: Post) -> None:
        await self._store.posts.forget(post.id)

    async def redraw_gallery(self, guild_id: int) -> None:
        await self._store.posts.redraw(guild_id)

    async def note_progress(self, message: ProgressMessage) -> None:
        """Remember a reply that says "Working". A job does not fail for want of this."""
        with suppress(StorageError):
            await self._store.progress.add(message)

    async def forget_progress(self, message_id: int) -> None:
        self._finished.add(message_id)
        await self.forget_finished()

    async def forget_finished(self) -> None:
        """Drop finished replies' records. One that is left would have the next start overwrite a result."""
        with suppress(StorageError):
            for message_id in [*self._finished]:
                await self._store.progress.remove(message_id)
                self._finished.discard(message_id)

    async def unfinished(self) -> list[ProgressMessage]:
        return await self._store.progress.all()

    async def synced_commands(self) -> str | None:
        """Return the fingerprint of the commands as Discord last got them."""
        return await self._store.meta.get(_COMMANDS)

    async def mark_synced(self, fingerprint: str) -> None:
        await self._store.meta.set(_COMMANDS, fingerprint)

"""Make Discord match the outbox.

The database is written first, so a crash, an outage or a lost permission only delays a post: the next sync carries on
from where this one stopped.
"""

import asyncio
from collections.abc import Collection, Coroutine, Hashable, Iterable
from contextlib import suppress
from weakref import WeakValueDictionary

import discord

from antilang.render.odds import count
from bot.domain.community import Post
from bot.errors import StorageError
from bot.service.outbox import Outbox
from cogs.ui.channels import is_public
from cogs.ui.posting import Poster

COALESCE_SECONDS = 2.0

PATIENCE_SECONDS = 10
"""How long a member waits for messages to be taken down, before being told that it goes on without them."""

_NAMED_CHANNELS = 10


class Publisher:
    """Decides when each post is attempted. What a member is waiting for never queues behind other posts."""

    def __init__(self, client: discord.Client, outbox: Outbox, poster: Poster) -> None:
        self._client = client
        self._outbox = outbox
        self._poster = poster
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        self._due_soon: set[int | None] = set()
        self._tasks: set[asyncio.Task[None]] = set()

    async def send_new(self, guild_id: int | None) -> list[Post]:
        """Send a server's unsent posts now. Return those that are still unsent."""
        unsent = [post for post in await self._outbox.due(guild_id) if post.message_id is None]
        for post in unsent:
            await self._attempt(post)
        return [post for post in await self._outbox.remaining([p.id for p in unsent]) if post.message_id is None]

    async def take_down(self, post_ids: Collection[int]) -> str:
        """Delete these posts' messages. Return a line to add to the reply if any is still up."""
        if not post_ids:
            return ""
        deleting = self.in_background(self._attempt_each(await self._outbox.remaining(post_ids)))
        await asyncio.wait([deleting], timeout=PATIENCE_SECONDS)
        left = [post for post in await self._outbox.remaining(post_ids) if post.message_id or post.attempted_at]
        if not left:
            return ""
        if not deleting.done():
            return f"\nThe bot is still taking down {count(len(left), 'message')}."
        places = ", ".join([*{f"<#{post.channel_id}>" for post in left}][:_NAMED_CHANNELS])
        return (
            f"\n**Still up:** the bot could not take {count(len(left), 'message')} out of {places}. "
            "A moderator there can delete what is left by hand."
        )

    async def sync(self, guild_id: int | None) -> None:
        """Send, edit and delete all that is due in one server."""
        async with self._lock("guild", guild_id):
            await self._attempt_each(await self._outbox.due(guild_id))

    def sync_soon(self, guild_id: int | None) -> None:
        """Sync in a moment, once for all the changes that come until then."""
        if guild_id not in self._due_soon:
            self._due_soon.add(guild_id)
            self.in_background(self._sync_later(guild_id))

    async def sync_all_soon(self) -> None:
        for guild_id in await self._outbox.guilds_due():
            self.sync_soon(guild_id)

    async def withdraw_exposed_reports(self) -> None:
        """Have the posts for moderators taken out of any channel that everyone can now read."""
        for channel in map(self._client.get_channel, await self._outbox.moderators_channels()):
            if isinstance(channel, discord.TextChannel) and is_public(channel):
                await self._outbox.orphan_moderators_posts(channel.id)

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _sync_later(self, guild_id: int | None) -> None:
        await asyncio.sleep(COALESCE_SECONDS)
        self._due_soon.remove(guild_id)
        await self.sync(guild_id)

    async def _attempt_each(self, posts: Iterable[Post]) -> None:
        """Go through posts in order. After a failure, leave its channel alone: Discord bans repeated refusals."""
        failing: set[int] = set()
        with suppress(StorageError):  # It is logged, and the next sweep tries again.
            for post in sorted(posts, key=lambda post: not post.is_orphan):
                if post.channel_id not in failing and not await self._attempt(post):
                    failing.add(post.channel_id)

    async def _attempt(self, post: Post) -> bool:
        # A deletion need not wait for a slow edit of the same message.
        key = ("delete", post.message_id) if post.is_orphan and post.message_id else ("send or edit", post.id)
        async with self._lock(*key):
            current = await self._outbox.if_due(post.id)
            return current is None or await self._poster.attempt(current)

    def _lock(self, *key: Hashable) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())

    def in_background(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        """Run work that nobody waits for, until it ends or the bot stops."""
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

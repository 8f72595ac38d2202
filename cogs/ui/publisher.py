"""Make the gallery and reports channels match the outbox.

The database is written first, and each step here can be repeated. So a crash, an outage or a lost permission only
delays a post: the next sync carries on from where this one stopped.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from datetime import UTC, datetime
from weakref import WeakValueDictionary

import discord

from bot.domain.community import Post, Report
from bot.domain.runs import Run
from bot.errors import StorageError
from bot.safety.masking import Mask
from bot.service import Service
from cogs.ui.channels import is_public, missing_permissions
from cogs.ui.context import mask_for
from cogs.ui.failures import NETWORK_ERRORS, UNKNOWN_CHANNEL, describe, is_blocked
from cogs.ui.reply import Reply, compose

log = logging.getLogger(__name__)

COALESCE_SECONDS = 2.0

PostView = Callable[[Post, Run, Report | None, Mask, bool], Reply]
"""Lays out a post, given whether its channel is age-restricted. The id of its first button must end in `post.id`."""


def _belongs_in(channel: discord.TextChannel, run: Run, report: Report | None) -> bool:
    return not is_public(channel) if report else channel.nsfw or not run.age_restricted


class Publisher:
    """Sends, edits and deletes posts. `post_controls` names the first button of each kind of post."""

    def __init__(
        self, client: discord.Client, service: Service, post_view: PostView, post_controls: Collection[str]
    ) -> None:
        self._client = client
        self._service = service
        self._outbox = service.outbox
        self._post_view = post_view
        self._post_controls = post_controls
        self._locks: WeakValueDictionary[int | None, asyncio.Lock] = WeakValueDictionary()
        self._due_soon: set[int] = set()
        self._tasks: set[asyncio.Task[None]] = set()

    async def sync(self, guild_id: int | None) -> list[Post]:
        """Send, edit and delete what is due in one server. Return what could not be done yet."""
        async with self._locks.setdefault(guild_id, asyncio.Lock()):
            return [post for post in await self._outbox.due(guild_id) if not await self._try(guild_id, post)]

    async def removing(self, guild_id: int | None, removal: Callable[[], Awaitable[object]]) -> str:
        """Remove something along with its messages. Return a line that says where any had to stay, if one did."""
        earlier = {post.id for post in await self._outbox.due(guild_id) if post.is_orphan}
        await removal()
        left = [post for post in await self.sync(guild_id) if post.is_orphan and post.id not in earlier]
        places = ", ".join({f"<#{post.channel_id}>" for post in left if post.message_id})
        return places and f"\nThe bot could not take its message out of {places}. A moderator can delete it by hand."

    async def sync_all(self) -> None:
        for guild_id in await self._outbox.guilds_due():
            await self.sync(guild_id)

    def sync_soon(self, guild_id: int) -> None:
        """Sync in a moment, once for all the changes that come until then."""
        if guild_id not in self._due_soon:
            self._due_soon.add(guild_id)
            task = asyncio.create_task(self._sync_later(guild_id))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _sync_later(self, guild_id: int) -> None:
        await asyncio.sleep(COALESCE_SECONDS)
        self._due_soon.remove(guild_id)
        with suppress(StorageError):  # It is logged, and the next sweep tries again.
            await self.sync(guild_id)

    async def _try(self, guild_id: int | None, post: Post) -> bool:
        guild = self._client.get_guild(guild_id or 0)
        if guild and guild.unavailable:
            return False
        try:
            return await self._bring_up_to_date(guild, post)
        except discord.NotFound as error:
            if guild and error.code == UNKNOWN_CHANNEL:
                await self._service.guilds.forget_channel(guild.id, post.channel_id)
        except NETWORK_ERRORS as error:
            log.warning("Post %d in channel %d failed: %s", post.id, post.channel_id, describe(error))
            # With no channel in the cache, nothing would tell us when a retry is worth making.
            out_of_reach = isinstance(error, discord.Forbidden) and not self._client.get_channel(post.channel_id)
            blocked = is_blocked(error) and not post.message_id
            if not (out_of_reach or blocked):
                return False
        await self._outbox.forget(post)
        return True

    async def _bring_up_to_date(self, guild: discord.Guild | None, post: Post) -> bool:
        subject = await self._outbox.subject(post)
        channel = guild.get_channel(post.channel_id) if guild else None
        if guild and channel and not channel.permissions_for(guild.me).view_channel:
            return False
        if subject is None and (post.message_id or not post.attempted_at):
            await self._take_down(post, post.message_id)
        elif guild is None:
            return False
        elif not isinstance(channel, discord.TextChannel):
            await self._service.guilds.forget_channel(guild.id, post.channel_id)
            await self._outbox.forget(post)
        elif missing_permissions(channel):
            return False
        else:
            message_id = post.message_id or await self._find(channel, post)
            if subject is None or not _belongs_in(channel, *subject):
                await self._take_down(post, message_id)
            else:
                await self._put_up(channel, post, message_id, *subject)
        return True

    async def _put_up(
        self, channel: discord.TextChannel, post: Post, message_id: int | None, run: Run, report: Report | None
    ) -> None:
        mask = mask_for(self._service.guilds.settings(channel.guild.id), age_restricted=channel.nsfw)
        reply = await compose(self._post_view, post, run, report, mask, channel.nsfw)
        if message_id:
            await reply.replace(channel.get_partial_message(message_id))
        elif await self._outbox.begin_sending(post, int(discord.utils.utcnow().timestamp())):
            message_id = (await reply.post(channel, nonce=f"antilang-post-{post.id}")).id
        else:
            return
        await self._outbox.mark_shown(post, message_id, run)

    async def _take_down(self, post: Post, message_id: int | None) -> None:
        if message_id:
            await self._client.get_partial_messageable(post.channel_id).get_partial_message(message_id).delete()
        await self._outbox.forget(post)

    async def _find(self, channel: discord.TextChannel, post: Post) -> int | None:
        """Look for a message that was sent but never confirmed. One of its buttons ends in the post's id."""
        if post.attempted_at is None:
            return None
        async for message in channel.history(limit=500, after=datetime.fromtimestamp(post.attempted_at - 60, UTC)):
            rows = [row for row in message.components if isinstance(row, discord.ActionRow)]
            custom_id = rows[0].children[0].custom_id if rows else None
            if message.author.id == channel.guild.me.id and self._carries(custom_id or "", post):
                return message.id
        return None

    def _carries(self, custom_id: str, post: Post) -> bool:
        name, *numbers = custom_id.split(":")
        return name in self._post_controls and numbers[-1:] == [str(post.id)]

"""Bring one post of the outbox up to date in Discord. Every step here can safely be repeated."""

import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime

import discord

from bot.domain.community import Post, PostedList
from bot.domain.games import Game
from bot.domain.moderation import Report, Subject
from bot.domain.runs import Run
from bot.safety.masking import Mask
from bot.service import Service
from cogs.ui.channels import is_public, missing_permissions
from cogs.ui.failures import NETWORK_ERRORS, UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, describe, is_blocked
from cogs.ui.reply import Reply

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class PostViews:
    """The features' layouts for what the outbox sends and edits."""

    post: Callable[[Post, Run | Report, Mask, bool], Reply]
    """A post, given whether its channel is age-restricted. The id of its first button must end in `post.id`."""
    first_buttons: Collection[str]
    """The names of those buttons."""
    redrawn: Callable[[PostedList | Game, Subject, Mask], Reply]
    """A list or game that has lost a part."""


class Poster:
    """Sends, edits or deletes a post."""

    def __init__(self, client: discord.Client, service: Service, views: PostViews) -> None:
        self._client = client
        self._guilds = service.guilds
        self._outbox = service.outbox
        self._worker = service.worker
        self._views = views

    async def attempt(self, post: Post) -> bool:
        """Do what is due. Return False if it has to be tried again later."""
        guild = self._client.get_guild(post.guild_id or 0)
        if guild and guild.unavailable:
            return False
        try:
            return await self._bring_up_to_date(guild, post)
        except NETWORK_ERRORS as error:
            return await self._after_failure(guild, post, error)

    async def _after_failure(self, guild: discord.Guild | None, post: Post, error: Exception) -> bool:
        code = error.code if isinstance(error, discord.HTTPException) else None
        if code == UNKNOWN_MESSAGE and post.message_id:
            await self._outbox.deleted_in_discord([post.message_id])
        elif code == UNKNOWN_CHANNEL and guild:
            await self._guilds.forget_channel(guild.id, post.channel_id)
        else:
            log.warning("Post %d in channel %d failed: %s", post.id, post.channel_id, describe(error))
            if isinstance(error, discord.Forbidden | discord.NotFound) and not self._client.get_channel(
                post.channel_id
            ):
                # With no channel in the cache, nothing would tell us when a retry is worth making.
                await self._outbox.abandon(post.channel_id)
            if is_blocked(error) and not post.message_id:
                await self._outbox.give_up_sending(post)
            return is_blocked(error)  # AutoMod refused one text, which says nothing about the channel's other posts.
        await self._outbox.forget(post)
        return True

    async def _bring_up_to_date(self, guild: discord.Guild | None, post: Post) -> bool:
        content = await self._outbox.content(post)
        channel = guild.get_channel_or_thread(post.channel_id) if guild else None
        if guild and channel and not channel.permissions_for(guild.me).view_channel:
            return False
        if showing := await self._outbox.still_showing(post):
            await self._redraw(post, *showing)
        elif content is None and (post.message_id or not post.attempted_at):
            await self._take_down(post, post.message_id)
        elif guild is None:
            return False
        elif not isinstance(channel, discord.TextChannel):
            await self._guilds.forget_channel(guild.id, post.channel_id)
            await self._outbox.forget(post)
        elif missing_permissions(channel):
            return False
        else:
            message_id = post.message_id or await self._find(channel, post)
            if content is None or not _belongs_in(channel, content):
                await self._take_down(post, message_id)
            else:
                await self._put_up(channel, post, message_id, content)
        return True

    async def _put_up(
        self, channel: discord.TextChannel, post: Post, message_id: int | None, content: Run | Report | str
    ) -> None:
        if isinstance(content, str):
            reply = Reply(content)
        else:
            mask = self._guilds.mask(channel.guild.id, age_restricted=channel.nsfw)
            reply = await self._worker.run(channel.guild.id, self._views.post, post, content, mask, channel.nsfw)
        if message_id:
            await reply.replace(channel.get_partial_message(message_id))
        elif await self._outbox.begin_sending(post, int(discord.utils.utcnow().timestamp())):
            message_id = (await reply.post(channel, nonce=f"antilang-post-{post.id}")).id
        else:
            return
        stars = content.share.stars if isinstance(content, Run) and content.share else 0
        await self._outbox.mark_shown(post, message_id, stars)

    async def _redraw(self, post: Post, content: PostedList | Game, author: Subject) -> None:
        channel = self._client.get_partial_messageable(post.channel_id)
        mask = self._guilds.mask(post.guild_id, age_restricted=False)
        reply = await self._worker.run(post.guild_id, self._views.redrawn, content, author, mask)
        await reply.replace(channel.get_partial_message(post.message_id or 0))
        await self._outbox.forget(post)

    async def _take_down(self, post: Post, message_id: int | None) -> None:
        if message_id:
            if not post.is_orphan:
                await self._outbox.orphan(post)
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
        return name in self._views.first_buttons and numbers[-1:] == [str(post.id)]


def _belongs_in(channel: discord.TextChannel, content: Run | Report | str) -> bool:
    return (channel.nsfw or not content.age_restricted) if isinstance(content, Run) else not is_public(channel)

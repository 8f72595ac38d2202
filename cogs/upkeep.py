"""What happens without a member: noticing removals, retrying posts, and forgetting on time."""

import logging

import discord
from discord.ext import tasks

from bot.service import Service
from cogs.publisher import Publisher, PublishingCog
from cogs.ui.scene import is_age_restricted

log = logging.getLogger(__name__)


class Upkeep(PublishingCog):
    def __init__(self, service: Service, publisher: Publisher, client: discord.Client) -> None:
        super().__init__(service, publisher)
        self._client = client

    async def cog_unload(self) -> None:
        self.sweep.cancel()

    @PublishingCog.listener()
    async def on_ready(self) -> None:
        if not self.sweep.is_running():
            self.sweep.start()

    @tasks.loop(minutes=15)
    async def sweep(self) -> None:
        try:
            # A server in an outage is still listed, as unavailable, so only a real removal starts its 30 days.
            await self.service.servers.take_roll([guild.id for guild in self._client.guilds])
            await self.publisher.sync_all()
            await self.service.privacy.sweep()
        except Exception:
            log.exception("The sweep failed, and will run again")

    @PublishingCog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self.service.servers.joined(guild.id)

    @PublishingCog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self.service.servers.left(guild.id)

    @PublishingCog.listener()
    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self.service.servers.forget_channel(channel.guild.id, channel.id)

    @PublishingCog.listener()
    async def on_guild_channel_update(self, before: discord.abc.GuildChannel, after: discord.abc.GuildChannel) -> None:
        is_gallery = after.id == self.service.servers.settings(after.guild.id).gallery_channel_id
        if is_gallery and is_age_restricted(before) and not is_age_restricted(after):
            await self.service.outbox.posts.redraw(after.guild.id)
        self.publisher.nudge(after.guild.id)

    @PublishingCog.listener()
    async def on_guild_role_update(self, _: discord.Role, after: discord.Role) -> None:
        self.publisher.nudge(after.guild.id)  # A lost permission may be back.

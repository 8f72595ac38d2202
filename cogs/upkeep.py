"""What happens without a member: noticing removals, retrying posts, and erasing old data."""

import logging

import discord
from discord.ext import tasks

from cogs.ui.channels import is_age_restricted
from cogs.ui.cog import Cog

log = logging.getLogger(__name__)


class UpkeepCog(Cog):
    """Listens for changes to servers and channels, and sweeps every 15 minutes."""

    async def cog_unload(self) -> None:
        self.sweep.cancel()

    @Cog.listener()
    async def on_ready(self) -> None:
        if not self.sweep.is_running():
            self.sweep.start()

    @tasks.loop(minutes=15)
    async def sweep(self) -> None:
        try:
            # A server in an outage is still listed, as unavailable, so only a real removal starts its 30 days.
            await self.service.guilds.reconcile_guilds([guild.id for guild in self.client.guilds])
            await self.publisher.sync_all()
            await self.service.privacy.sweep()
        except Exception:
            log.exception("The sweep failed, and will run again")

    @Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self.service.guilds.joined(guild.id)

    @Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self.service.guilds.left(guild.id)

    @Cog.listener()
    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self.service.guilds.forget_channel(channel.guild.id, channel.id)

    @Cog.listener()
    async def on_guild_channel_update(self, before: discord.abc.GuildChannel, after: discord.abc.GuildChannel) -> None:
        is_gallery = after.id == self.service.guilds.settings(after.guild.id).gallery_channel_id
        if is_gallery and is_age_restricted(before) and not is_age_restricted(after):
            await self.service.outbox.redraw_gallery(after.guild.id)
        self.publisher.sync_soon(after.guild.id)

    @Cog.listener()
    async def on_guild_role_update(self, _: discord.Role, after: discord.Role) -> None:
        self.publisher.sync_soon(after.guild.id)  # A lost permission may be back.

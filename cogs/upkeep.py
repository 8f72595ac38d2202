"""What happens without a member: noticing removals, retrying posts, and erasing old data."""

import logging
from collections.abc import Collection
from contextlib import suppress

import discord
from discord.ext import tasks

from bot.domain.runs import ProgressMessage
from cogs.ui.channels import is_age_restricted
from cogs.ui.cog import Cog
from cogs.ui.failures import NETWORK_ERRORS
from cogs.ui.reply import Reply

log = logging.getLogger(__name__)

_NAMES_A_SWEEP = 100


class UpkeepCog(Cog):
    """Listens for changes to servers and channels, and sweeps every 15 minutes."""

    async def cog_load(self) -> None:
        # Read before the gateway opens, while none of them can be this process's own.
        self._cut_off = await self.service.outbox.unfinished()

    async def cog_unload(self) -> None:
        self.sweep.cancel()

    @Cog.listener()
    async def on_ready(self) -> None:
        if not self.sweep.is_running():
            self.sweep.start()
        while self._cut_off:
            await self._mend(self._cut_off.pop())

    @tasks.loop(minutes=15)
    async def sweep(self) -> None:
        try:
            # A server in an outage is still listed, as unavailable, so only a real removal starts its 30 days.
            await self.service.guilds.reconcile_guilds([guild.id for guild in self.client.guilds])
            await self.service.outbox.forget_finished()
            await self.service.privacy.sweep()
            await self.publisher.withdraw_exposed_reports()
            await self.publisher.sync_all_soon()
            await self.service.scrubber.if_it_is_time()
            await self._look_up_names()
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
        await self._after_permissions_changed(after.guild)

    @Cog.listener()
    async def on_guild_role_update(self, _: discord.Role, after: discord.Role) -> None:
        await self._after_permissions_changed(after.guild)

    @Cog.listener()
    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._after_deletion(event.guild_id, [event.message_id])

    @Cog.listener()
    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        await self._after_deletion(event.guild_id, event.message_ids)

    async def _after_deletion(self, guild_id: int | None, message_ids: Collection[int]) -> None:
        if await self.service.outbox.deleted_in_discord(message_ids):
            self.publisher.sync_soon(guild_id)  # A posted list may show the find.

    async def _mend(self, message: ProgressMessage) -> None:
        """Replace the "Working" that a crash left: by the interaction's token while that lasts, or else as the bot."""
        notice = Reply("The bot was restarted before it finished this. Please ask again.")
        try:
            await notice.replace_by_token(self.client, message.token, message.message_id)
        except NETWORK_ERRORS:
            if message.public:
                channel = self.client.get_partial_messageable(message.channel_id)
                with suppress(*NETWORK_ERRORS):
                    await notice.replace(channel.get_partial_message(message.message_id))
        await self.service.outbox.forget_progress(message.message_id)

    async def _after_permissions_changed(self, guild: discord.Guild) -> None:
        """A reports channel may have become public, or the bot may have got a permission back."""
        await self.publisher.withdraw_exposed_reports()
        self.publisher.sync_soon(guild.id)

    async def _look_up_names(self) -> None:
        """Ask Discord for the names behind finds that were stored without one."""
        for user_id in await self.service.gallery.unnamed_authors(_NAMES_A_SWEEP):
            try:
                name = (await self.client.fetch_user(user_id)).display_name
            except discord.NotFound:
                name = "Deleted user"
            await self.service.gallery.name_author(user_id, name)

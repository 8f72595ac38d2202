"""`/settings`, for members with Manage Server."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import discord
from discord import app_commands
from discord.app_commands import Range

from antilang.errors import UserError
from antilang.render.text import well_formed
from bot.domain.community import Page
from bot.domain.guilds import MAX_COOLDOWN_SECONDS, MAX_PUBLIC_PER_MINUTE
from bot.domain.moderation import Block
from cogs.ui import captions
from cogs.ui.channels import is_public, missing_permissions
from cogs.ui.cog import Cog
from cogs.ui.context import ViewContext
from cogs.ui.controls import control
from cogs.ui.markdown import code_span
from cogs.ui.options import Count, ModelName, offers_models
from cogs.ui.reply import Reply, think_privately
from cogs.ui.widgets import button, page_buttons


class SettingsCog(Cog):
    """The `/settings` commands."""

    settings = app_commands.Group(
        name="settings",
        description="Set the bot up for this server",
        default_permissions=discord.Permissions(manage_guild=True),
        allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=False, private_channel=False),
        allowed_installs=app_commands.AppInstallationType(guild=True, user=False),
    )

    def interaction_check(self, interaction: discord.Interaction) -> bool:
        """Check here too: a server can override `default_permissions`."""
        if not interaction.permissions.manage_guild:
            raise app_commands.CheckFailure("That needs the Manage Server permission.")
        return True

    @settings.command()
    async def show(self, interaction: discord.Interaction) -> None:
        """See this server's settings."""
        await self._summary(interaction).send_ephemeral(interaction)

    @settings.command()
    @app_commands.describe(channel="Leave it out to stop posting")
    async def gallery(self, interaction: discord.Interaction, channel: discord.TextChannel | None = None) -> None:
        """Choose where shared finds are posted."""
        await self._change(interaction, gallery_channel_id=_usable(channel))

    @settings.command()
    @app_commands.describe(channel="Leave it out to keep reports in /reports alone")
    async def reports(self, interaction: discord.Interaction, channel: discord.TextChannel | None = None) -> None:
        """Choose the moderators' channel for reports."""
        if channel and is_public(channel):
            raise UserError(
                f"Everyone can read {channel.mention}, and a report names its sender. Choose a private channel."
            )
        await self._change(interaction, reports_channel_id=_usable(channel))

    @settings.command()
    @app_commands.describe(model="Leave it out for the bot's own default")
    @offers_models
    async def model(self, interaction: discord.Interaction, model: ModelName | None = None) -> None:
        """Choose the default model."""
        viewer = self.context(interaction).viewer
        await self._change(interaction, model=model and self.service.models.choose(viewer, model).name)

    @settings.command()
    @app_commands.describe(cap="Leave it out for the bot's own limit")
    async def tokens(self, interaction: discord.Interaction, cap: Count | None = None) -> None:
        """Lower the most tokens that a member may ask for."""
        await self._change(interaction, max_new_tokens=cap)

    @settings.command()
    @app_commands.describe(seconds="0 turns it off")
    async def cooldown(self, interaction: discord.Interaction, seconds: Range[int, 0, MAX_COOLDOWN_SECONDS]) -> None:
        """Make each member wait between requests."""
        await self._change(interaction, cooldown=seconds)

    @settings.command()
    @app_commands.describe(per_minute="Further results come privately. 0 keeps all of them private")
    async def public(self, interaction: discord.Interaction, per_minute: Range[int, 0, MAX_PUBLIC_PER_MINUTE]) -> None:
        """Limit how many public results a channel gets in a minute."""
        await self._change(interaction, public_per_minute=per_minute)

    @settings.command()
    @app_commands.describe(words="Separated by commas. Whole words only, unless you write cat*, *cat or *cat*")
    async def mask(self, interaction: discord.Interaction, words: Range[str, 1, 1000]) -> None:
        """Hide more words in this server."""
        async with self._saving(interaction) as guild_id:
            await self.service.guilds.mask_words(guild_id, _words(words))

    @settings.command()
    @app_commands.describe(words="Separated by commas")
    async def unmask(self, interaction: discord.Interaction, words: Range[str, 1, 1000]) -> None:
        """Show words again: your own masked ones, or built-in ones that this server allows."""
        async with self._saving(interaction) as guild_id:
            await self.service.guilds.unmask_words(guild_id, _words(words))

    @settings.command(name="age-restricted")
    @app_commands.describe(masking="False shows every word there, and keeps no result private for being offensive")
    async def age_restricted(self, interaction: discord.Interaction, masking: bool) -> None:
        """Turn masking and the automatic filter on or off in age-restricted channels."""
        await self._change(interaction, unmask_age_restricted=not masking)

    @settings.command()
    async def blocks(self, interaction: discord.Interaction) -> None:
        """See who is blocked from the bot here, and lift a block."""
        await self._show_blocks(interaction, 0)

    @control("blocks_page")
    async def turn_blocks(self, interaction: discord.Interaction, number: int) -> None:
        await self._show_blocks(interaction, number)

    @control("lift_block")
    async def lift_block(self, interaction: discord.Interaction, user_id: int) -> None:
        await self._show_blocks(interaction, 0, lift=user_id)

    async def _show_blocks(self, interaction: discord.Interaction, number: int, *, lift: int | None = None) -> None:
        self.interaction_check(interaction)
        context = self.context(interaction)
        context.require_bot_in_server()
        await interaction.response.defer(ephemeral=True)
        if lift:
            await self.service.blocks.lift(interaction.guild_id, lift)
        page = await self.service.blocks.page(interaction.guild_id, number)
        await self.show_view(interaction, _blocks_view, page, number, "The block is lifted." if lift else "", context)

    async def _change(self, interaction: discord.Interaction, **changes: Any) -> None:  # noqa: ANN401
        async with self._saving(interaction) as guild_id:
            await self.service.guilds.change(guild_id, **changes)

    @asynccontextmanager
    async def _saving(self, interaction: discord.Interaction) -> AsyncIterator[int]:
        """Acknowledge, let the block change this server's settings, and then show them."""
        self.context(interaction).require_bot_in_server()
        await think_privately(interaction)
        yield interaction.guild_id or 0
        self.publisher.sync_soon(interaction.guild_id)
        await self._summary(interaction, "Saved.").show(interaction)

    def _summary(self, interaction: discord.Interaction, news: str = "") -> Reply:
        settings, viewer = self.service.guilds.settings(interaction.guild_id), self.context(interaction).viewer

        def channel(channel_id: int | None, otherwise: str) -> str:
            found = interaction.client.get_channel(channel_id or 0)
            if not isinstance(found, discord.TextChannel):
                return otherwise
            if channel_id == settings.reports_channel_id and is_public(found):
                return f"{found.mention} ⚠️ everyone can read it, so no report is posted there"
            missing = missing_permissions(found)
            return found.mention + (f" ⚠️ the bot lacks {', '.join(missing)}" if missing else "")

        def spoiler(words: Sequence[str]) -> str:
            return f"||{', '.join(code_span(word, 32) for word in words)}||" if words else "none"

        return Reply().text(
            news,
            "### Settings",
            f"**Gallery channel:** {channel(settings.gallery_channel_id, 'none; finds are in /gallery')}",
            f"**Reports channel:** {channel(settings.reports_channel_id, 'none; reports wait in /reports')}",
            f"**Default model:** {self.service.models.choose(viewer, None).label}",
            f"**Token cap:** {self.service.guilds.token_cap(viewer.guild_id):,}",
            f"**Cooldown:** {f'{settings.cooldown} s' if settings.cooldown else 'none'}",
            f"**Public results in a channel:** {settings.public_per_minute} a minute",
            f"**Extra masked words:** {spoiler(settings.masked_words)}",
            f"**Allowed built-in words:** {spoiler(settings.allowed_words)}",
            f"**Masking and filter in age-restricted channels:** {'off' if settings.unmask_age_restricted else 'on'}",
            "-# To limit commands by channel or role, open Server Settings, then Integrations.",
        )


def _blocks_view(page: Page[Block], number: int, news: str, context: ViewContext) -> Reply:
    reply = Reply().text(news, "### Blocked members", "" if page.items else "Nobody is blocked.")
    for block in page.items:
        who = captions.member(block.user_id, block.name, context.mask, linked=True)
        reply.entry(f"{who} · <t:{block.created_at}:R>", button("Lift", SettingsCog.lift_block.id(block.user_id)))
    return reply.row(*page_buttons(number, page.more, SettingsCog.turn_blocks.id))


def _usable(channel: discord.TextChannel | None) -> int | None:
    if channel and (missing := missing_permissions(channel)):
        raise UserError(f"In {channel.mention} the bot lacks: {', '.join(missing)}. Allow that, and try again.")
    return channel.id if channel else None


def _words(text: str) -> list[str]:
    return [word for part in well_formed(text).lower().replace("\n", ",").split(",") if (word := part.strip())]

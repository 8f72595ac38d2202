"""`/settings`, for members with Manage Server."""

from typing import Any

import discord
from discord import app_commands
from discord.app_commands import Range

from antilang.errors import UserError
from antilang.generator import well_formed
from bot.domain.guilds import MAX_COOLDOWN_SECONDS
from cogs.ui.channels import is_public, missing_permissions
from cogs.ui.cog import Cog
from cogs.ui.markdown import code_span
from cogs.ui.options import Count, ModelName, offers_models
from cogs.ui.reply import Reply, think_privately


class SettingsCog(Cog):
    """The `/settings` commands."""

    settings = app_commands.Group(
        name="settings",
        description="Set the bot up for this server",
        default_permissions=discord.Permissions(manage_guild=True),
        allowed_contexts=app_commands.AppCommandContext(guild=True),
        allowed_installs=app_commands.AppInstallationType(guild=True),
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
    @app_commands.describe(words="Separated by commas. They are hidden inside longer words too")
    async def mask(self, interaction: discord.Interaction, words: Range[str, 1, 1000]) -> None:
        """Hide more words in this server."""
        masked = self.service.guilds.with_masked_words(interaction.guild_id or 0, _words(words))
        await self._change(interaction, masked_words=masked)

    @settings.command()
    @app_commands.describe(words="Separated by commas")
    async def unmask(self, interaction: discord.Interaction, words: Range[str, 1, 1000]) -> None:
        """Take words off this server's own list."""
        masked = self.service.guilds.without_masked_words(interaction.guild_id or 0, _words(words))
        await self._change(interaction, masked_words=masked)

    @settings.command(name="age-restricted")
    @app_commands.describe(masking="False shows every word there")
    async def age_restricted(self, interaction: discord.Interaction, masking: bool) -> None:
        """Turn masking on or off in age-restricted channels."""
        await self._change(interaction, unmask_age_restricted=not masking)

    async def _change(self, interaction: discord.Interaction, **changes: Any) -> None:  # noqa: ANN401
        self.context(interaction).require_gallery()
        await think_privately(interaction)
        await self.service.guilds.change(interaction.guild_id or 0, **changes)
        self.publisher.sync_soon(interaction.guild_id or 0)
        await self._summary(interaction, "Saved.").show(interaction)

    def _summary(self, interaction: discord.Interaction, news: str = "") -> Reply:
        settings, viewer = self.service.guilds.settings(interaction.guild_id), self.context(interaction).viewer

        def channel(channel_id: int | None, otherwise: str) -> str:
            found = interaction.client.get_channel(channel_id or 0)
            if not isinstance(found, discord.TextChannel):
                return otherwise
            missing = missing_permissions(found)
            return found.mention + (f" ⚠️ the bot lacks {', '.join(missing)}" if missing else "")

        words = ", ".join(code_span(word, 30) for word in settings.masked_words)
        return Reply().text(
            news,
            "### Settings",
            f"**Gallery channel:** {channel(settings.gallery_channel_id, 'none; finds are in /gallery')}",
            f"**Reports channel:** {channel(settings.reports_channel_id, 'none; reports wait in /reports')}",
            f"**Default model:** {self.service.models.choose(viewer, None).label}",
            f"**Token cap:** {self.service.guilds.token_cap(viewer.guild_id):,}",
            f"**Cooldown:** {f'{settings.cooldown} s' if settings.cooldown else 'none'}",
            f"**Extra masked words:** {f'||{words}||' if words else 'none'}",
            f"**Masking in age-restricted channels:** {'off' if settings.unmask_age_restricted else 'on'}",
            "-# To limit commands by channel or role, open Server Settings, then Integrations.",
        )


def _usable(channel: discord.TextChannel | None) -> int | None:
    if channel and (missing := missing_permissions(channel)):
        raise UserError(f"In {channel.mention} the bot lacks: {', '.join(missing)}. Allow that, and try again.")
    return channel.id if channel else None


def _words(text: str) -> list[str]:
    return [word for part in well_formed(text).lower().replace("\n", ",").split(",") if (word := part.strip())]

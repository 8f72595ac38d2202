"""Who is looking, and what may be shown where they are."""

from dataclasses import dataclass

import discord

from bot.errors import UserError
from bot.render.masking import Mask
from bot.service import Service
from bot.types import Run, Settings, Viewer


@dataclass(frozen=True, slots=True)
class Scene:
    viewer: Viewer
    mask: Mask
    can_attach: bool
    has_gallery: bool
    """Whether this is a server that has the bot, and not only a member's own install of it."""

    @classmethod
    def of(cls, interaction: discord.Interaction, service: Service, via: int = 0) -> "Scene":
        """Read an interaction. `via` is the message from which a private panel was opened."""
        guild_id, user = interaction.guild_id, interaction.user
        has_bot = interaction.client.get_guild(guild_id or 0) is not None
        viewer = Viewer(
            user_id=user.id,
            guild_id=guild_id,
            channel_id=interaction.channel_id or 0,
            age_restricted=is_age_restricted(interaction.channel),
            message_id=via or (interaction.message.id if interaction.message else None),
            moderator=has_bot and isinstance(user, discord.Member) and user.guild_permissions.manage_messages,
            channel_moderator=interaction.permissions.manage_messages,
        )
        return cls(
            viewer,
            mask_for(service.servers.settings(guild_id), age_restricted=viewer.age_restricted),
            can_attach=guild_id is None or interaction.app_permissions.attach_files,
            has_gallery=has_bot,
        )

    @property
    def via(self) -> int:
        return self.viewer.message_id or 0

    def is_home_of(self, run: Run) -> bool:
        """Whether the run can be shared and moderated here."""
        return self.has_gallery and run.guild_id == self.viewer.guild_id

    def require_gallery(self) -> None:
        if not self.has_gallery:
            raise UserError("That works only in a server that has added the bot. /gallery mine works anywhere.")

    def require_files(self) -> None:
        if not self.can_attach:
            raise UserError(
                "The bot lacks the Attach Files permission here. Try another channel, or a DM with the bot."
            )


def is_age_restricted(channel: object) -> bool:
    if isinstance(channel, discord.Thread):
        return channel.is_nsfw()
    return bool(getattr(channel, "nsfw", False))


def mask_for(settings: Settings, *, age_restricted: bool) -> Mask:
    return Mask(settings.masked_words, enabled=not (age_restricted and settings.unmask_age_restricted))


def is_public(channel: discord.abc.GuildChannel) -> bool:
    """Whether a member with no roles can read a channel."""
    return channel.permissions_for(channel.guild.default_role).view_channel


def is_open_to_all(channel: discord.abc.GuildChannel | discord.Thread) -> bool:
    """Whether every member of the server can read a channel, whatever their roles."""
    if isinstance(channel, discord.Thread):
        return not channel.is_private() and channel.parent is not None and is_open_to_all(channel.parent)
    return is_public(channel) and not any(rule.view_channel is False for rule in channel.overwrites.values())

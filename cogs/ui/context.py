"""Who is looking, and what may be shown where they are."""

from dataclasses import dataclass

import discord

from antilang.errors import UserError
from antilang.render.text import well_formed
from bot.domain.runs import Run
from bot.domain.viewer import Viewer
from bot.safety.masking import Mask
from bot.service import Service
from cogs.ui.channels import age_restriction, can_post


@dataclass(frozen=True, slots=True)
class ViewContext:
    """All that a view needs to know about the member and the channel."""

    viewer: Viewer
    mask: Mask
    can_attach: bool

    @classmethod
    def of(cls, interaction: discord.Interaction, service: Service, origin_message_id: int = 0) -> "ViewContext":
        """Read an interaction. `origin_message_id` is the message from which a private panel was opened."""
        guild_id, user = interaction.guild_id, interaction.user
        has_bot = interaction.client.get_guild(guild_id or 0) is not None
        restricted = age_restriction(interaction)
        viewer = Viewer(
            user_id=user.id,
            guild_id=guild_id,
            channel_id=interaction.channel_id or 0,
            name=well_formed(user.display_name),
            has_bot=has_bot,
            can_post=can_post(interaction),
            age_restricted=restricted is True,
            age_unknown=restricted is None,
            message_id=origin_message_id or (interaction.message.id if interaction.message else None),
            moderator=has_bot and isinstance(user, discord.Member) and user.guild_permissions.manage_messages,
            admin=interaction.permissions.manage_guild,
            channel_moderator=interaction.permissions.manage_messages,
        )
        return cls(
            viewer,
            service.guilds.mask(guild_id, age_restricted=viewer.age_restricted),
            can_attach=guild_id is None or interaction.app_permissions.attach_files,
        )

    @property
    def origin_message_id(self) -> int:
        """The message through which the member may see a run. A private panel's controls carry it on."""
        return self.viewer.message_id or 0

    def is_home_of(self, run: Run) -> bool:
        """Whether the run can be shared and moderated here."""
        return self.viewer.has_bot and run.guild_id == self.viewer.guild_id

    def require_bot_in_server(self) -> None:
        if not self.viewer.has_bot:
            raise UserError("That works only in a server that has added the bot. /gallery mine works anywhere.")

    def require_files(self) -> None:
        if not self.can_attach:
            raise UserError(
                "The bot lacks the Attach Files permission here. Try another channel, or a DM with the bot."
            )

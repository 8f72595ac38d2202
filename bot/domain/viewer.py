"""The member behind an interaction."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Viewer:
    """A member, and where they are."""

    user_id: int
    guild_id: int | None
    channel_id: int
    name: str = ""
    """Their display name there."""
    has_bot: bool = False
    """Whether this is a server that has added the bot. With a member's own install, it may not have."""
    can_post: bool = True
    """Whether they may write and use commands in this channel themselves."""
    age_restricted: bool = False
    """Whether the channel is known to be age-restricted."""
    age_unknown: bool = False
    """Whether Discord hides that from the bot. The channel then gets no adult text, and lets none of its own out."""
    message_id: int | None = None
    """The message whose button they pressed, or from which their private panel was opened."""
    moderator: bool = False
    """Whether they have Manage Messages in the whole server."""
    channel_moderator: bool = False
    """Whether they have Manage Messages in this channel."""
    admin: bool = False
    """Whether they have Manage Server."""

    @property
    def moderated_guild_id(self) -> int | None:
        """The server whose moderators are in charge here, or None where the bot's operator is."""
        return self.guild_id if self.has_bot else None

    @property
    def may_be_age_restricted(self) -> bool:
        """Whether what they make here counts as age-restricted."""
        return self.age_restricted or self.age_unknown

    @property
    def group(self) -> int:
        """Who takes turns with whom: servers, and outside them each member."""
        return self.guild_id or self.user_id

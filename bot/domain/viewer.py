"""The member behind an interaction."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Viewer:
    """A member, and where they are."""

    user_id: int
    guild_id: int | None
    channel_id: int
    age_restricted: bool = False
    message_id: int | None = None
    """The message whose button they pressed, or from which their private panel was opened."""
    moderator: bool = False
    """Whether they have Manage Messages in the whole server."""
    channel_moderator: bool = False
    """Whether they have Manage Messages in this channel."""

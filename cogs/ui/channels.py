"""What a channel is: who can read it, and what the bot may do there."""

import discord

NEEDED = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "embed_links": "Embed Links",
    "attach_files": "Attach Files",
    "read_message_history": "Read Message History",  # To find a post whose sending was never confirmed.
}


def missing_permissions(channel: discord.TextChannel) -> list[str]:
    held = channel.permissions_for(channel.guild.me)
    return [title for name, title in NEEDED.items() if not getattr(held, name)]


def is_age_restricted(channel: object) -> bool:
    if isinstance(channel, discord.Thread):
        return channel.is_nsfw()
    return bool(getattr(channel, "nsfw", False))


def is_public(channel: discord.abc.GuildChannel) -> bool:
    """Whether a member with no roles can read a channel."""
    return channel.permissions_for(channel.guild.default_role).view_channel


def is_open_to_all(channel: discord.abc.GuildChannel | discord.Thread) -> bool:
    """Whether every member of the server can read a channel, whatever their roles."""
    if isinstance(channel, discord.Thread):
        return not channel.is_private() and channel.parent is not None and is_open_to_all(channel.parent)
    return is_public(channel) and not any(rule.view_channel is False for rule in channel.overwrites.values())

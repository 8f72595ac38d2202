"""What a channel is: who can read it, and what the bot may do there."""

from typing import Any, cast

import discord

_SENT_CHANNEL = "antilang_channel"
_OBFUSCATED = 1 << 17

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


def keep_interaction_channels(client: discord.Client) -> None:
    """Have each interaction's `data` keep the channel as Discord sent it.

    discord.py drops it in favour of its cache, where a channel that the bot cannot view has a made-up `nsfw`.
    """
    parsers = client._connection.parsers
    parse = parsers["INTERACTION_CREATE"]

    def parse_and_keep(payload: dict[str, Any]) -> None:
        parse(payload | {"data": payload.get("data", {}) | {_SENT_CHANNEL: payload.get("channel", {})}})

    parsers["INTERACTION_CREATE"] = parse_and_keep


def age_restriction(interaction: discord.Interaction) -> bool | None:
    """Say whether an interaction's channel is age-restricted, or None if the bot cannot know."""
    if interaction.guild_id is None:
        return False
    sent = cast("dict[str, Any]", interaction.data).get(_SENT_CHANNEL, {})
    if isinstance(sent.get("nsfw"), bool) and not sent.get("flags", 0) & _OBFUSCATED:
        return bool(sent["nsfw"])
    channel = interaction.channel
    cached = interaction.client.get_channel(
        channel.parent_id if isinstance(channel, discord.Thread) else interaction.channel_id or 0
    )
    return is_age_restricted(cached) if cached and interaction.app_permissions.view_channel else None


def is_age_restricted(channel: object) -> bool:
    return bool(getattr(channel, "nsfw", False))


def can_post(interaction: discord.Interaction) -> bool:
    """Whether the member could post here by themselves. Discord checks that for a command, but not for a press."""
    if interaction.guild_id is None or interaction.type is discord.InteractionType.application_command:
        return True
    held = interaction.permissions
    in_thread = isinstance(interaction.channel, discord.Thread)
    return held.use_application_commands and (held.send_messages_in_threads if in_thread else held.send_messages)


def is_public(channel: discord.abc.GuildChannel) -> bool:
    """Whether a member with no roles can read a channel."""
    return channel.permissions_for(channel.guild.default_role).view_channel


def is_open_to_all(channel: discord.abc.GuildChannel | discord.Thread) -> bool:
    """Whether every member of the server can read a channel, whatever their roles."""
    if isinstance(channel, discord.Thread):
        return not channel.is_private() and channel.parent is not None and is_open_to_all(channel.parent)
    return is_public(channel) and not any(rule.view_channel is False for rule in channel.overwrites.values())

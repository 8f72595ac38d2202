"""Turn Discord's markup for members, roles, channels, emoji and commands into the names that readers see."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, cast

import discord

from cogs.ui.failures import NETWORK_ERRORS

_NAMED = re.compile(r"<a?:(\w+):\d+>|<(/[\w -]+):\d+>")
_MENTION = re.compile(r"<(@[!&]?|#)(\d{15,20})>")

_MOST_LOOKUPS = 3
_LOOKUP_SECONDS = 1
"""Names are needed before the interaction is acknowledged."""


async def with_names(interaction: discord.Interaction, text: str, known: Iterable[discord.abc.User] = ()) -> str:
    names = {user.id: user.display_name for user in (interaction.user, *known)} | _resolved_names(interaction)
    guild = interaction.client.get_guild(interaction.guild_id or 0)
    users = {int(number) for kind, number in _MENTION.findall(text) if kind in ("@", "@!")}

    async def look_up(user_id: int) -> None:
        with suppress(*NETWORK_ERRORS):
            async with asyncio.timeout(_LOOKUP_SECONDS):
                found = await (guild.fetch_member(user_id) if guild else interaction.client.fetch_user(user_id))
                names[user_id] = found.display_name

    await asyncio.gather(*map(look_up, [*(users - names.keys())][:_MOST_LOOKUPS]))

    def name(mention: re.Match[str]) -> str:
        kind, number = mention[1], int(mention[2])
        if kind == "#":
            channel = guild and guild.get_channel_or_thread(number)
            # Only one that the member can see: anyone can type an id.
            member = interaction.user
            seen = channel and isinstance(member, discord.Member) and channel.permissions_for(member).view_channel
            return f"#{channel.name}" if channel and seen else "#channel"
        role = guild.get_role(number) if guild and kind == "@&" else None
        return role.name if role else names.get(number, "someone")

    return _MENTION.sub(name, _NAMED.sub(lambda found: found[1] or found[2], text))


def _resolved_names(interaction: discord.Interaction) -> dict[int, str]:
    """Read the names that Discord sent along with a command. A nickname comes last, so that it wins."""
    resolved = cast("dict[str, Any]", interaction.data).get("resolved", {})
    fields = (("users", "username"), ("users", "global_name"), ("members", "nick"), ("roles", "name"))
    return {int(i): each[key] for kind, key in fields for i, each in resolved.get(kind, {}).items() if each.get(key)}

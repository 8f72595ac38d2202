"""Notice a server that removed the bot while its gateway session was lost."""

from typing import Any

import discord


def drop_stale_guilds_on_ready(client: discord.AutoShardedClient) -> None:
    """Treat a cached server that a new session does not list as removed. The sharded client would keep it for ever."""
    parsers = client._connection.parsers
    parse = parsers["READY"]

    def drop_then_parse(payload: dict[str, Any]) -> None:
        listed = {int(guild["id"]) for guild in payload["guilds"]}
        for guild in client.guilds:
            if guild.shard_id == payload["shard"][0] and guild.id not in listed:
                parsers["GUILD_DELETE"]({"id": guild.id})
        parse(payload)

    parsers["READY"] = drop_then_parse

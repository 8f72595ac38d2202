"""The real bot and model in a browser, through simcord's imitation of Discord. It needs no token, and keeps nothing.

Run it with `make playground`.
"""

import asyncio
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import discord
import simcord
from simcord.preview import Preview

from antilang.errors import UserError
from antilang.render.text import visible
from bot.client import Antilang
from bot.config import Config, load_config
from bot.service import Service

_PATIENCE_SECONDS = 300
"""How long simcord waits for the bot to finish an answer."""


@asynccontextmanager
async def playground(config: Config) -> AsyncIterator[Preview]:
    """Serve a simulated server on 127.0.0.1, with a throwaway database, until the block ends."""
    with tempfile.TemporaryDirectory(prefix="antilang-playground-") as folder:
        async with Service.open(config.model_copy(update={"data_dir": folder})) as service:
            await service.load_models()
            client = Antilang(service)
            # Unchecked, or simcord would raise every refusal that a member was given when the playground ends.
            async with simcord.run(client, shard_count=1, settle_timeout=_PATIENCE_SECONDS, check_errors=False) as env:
                guild = env.create_guild("Playground")
                powers = discord.Permissions(manage_messages=True, manage_guild=True)
                viewers = [
                    guild.add_member(env.create_user("member")),
                    guild.add_member(env.create_user("second-member")),
                    guild.add_member(
                        env.create_user("moderator"), roles=[guild.create_role("Mod", permissions=powers)]
                    ),
                ]
                channel = guild.create_text_channel("general")
                await env.settle()
                async with env.preview(channel, viewers=viewers, layout="channel") as preview:
                    yield preview


async def main() -> None:
    print("Loading the models. The first time, they download.", flush=True)
    async with playground(load_config()) as preview:
        print(
            f"Open {preview.url}\nType /help in its message box. This is a simulation of Discord. Ctrl-C ends it.",
            flush=True,
        )
        await preview.wait_closed()


if __name__ == "__main__":
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(main())
    except UserError as error:
        sys.exit(visible(str(error)))

"""Register the commands with Discord."""

import hashlib
import json
import logging

import discord
from discord import app_commands
from discord.ext import commands

from antilang.errors import UserError
from bot.service.outbox import Outbox

log = logging.getLogger(__name__)

_ADVICE = {
    50240: "Turn Activities off for this application in the developer portal, or use an application of the bot's own.",
    30034: "Discord allows 200 new commands a day. Start the bot again tomorrow.",
}
_GENERAL_ADVICE = "Check the application's Installation page in the developer portal, as docs/setup.md describes."


async def sync_commands(client: commands.AutoShardedBot, outbox: Outbox) -> None:
    """Sync, unless Discord already has exactly these commands."""
    tree, application = client.tree, client.application
    if application and application.guild_integration_config and not application.user_integration_config:
        log.info("The application does not allow user installs, so the commands are for servers and the bot's DMs.")
        tree.allowed_installs = app_commands.AppInstallationType(guild=True, user=False)
        tree.allowed_contexts = app_commands.AppCommandContext(guild=True, dm_channel=True, private_channel=False)

    payload = [client.application_id, *(command.to_dict(tree) for command in tree.get_commands())]
    fingerprint = hashlib.sha256(json.dumps(payload, sort_keys=True).encode()).hexdigest()
    if fingerprint == await outbox.synced_commands():
        return
    try:
        await tree.sync()
    except discord.DiscordServerError:
        raise
    except discord.HTTPException as error:
        advice = _ADVICE.get(error.code, _GENERAL_ADVICE)
        raise UserError(f"Discord refused the bot's commands: {error.text} (code {error.code}). {advice}") from error
    await outbox.mark_synced(fingerprint)
    log.info("Synced the commands")

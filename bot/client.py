"""The Discord client, from logging in to a clean stop."""

import asyncio
import gc
import logging
import os
import signal
from contextlib import suppress

import discord
from discord import InteractionType, app_commands
from discord.ext import commands

from antilang.errors import UserError
from bot.command_sync import sync_commands
from bot.config import Config
from bot.service import Service
from bot.stale_guilds import drop_stale_guilds_on_ready
from cogs import COGS, make_app
from cogs.ui import failures
from cogs.ui.channels import NEEDED, keep_interaction_channels
from cogs.ui.cog import OPEN_TO_BLOCKED
from cogs.ui.confirmation import Confirmations
from cogs.ui.context import ViewContext
from cogs.ui.controls import Access, Router

log = logging.getLogger(__name__)

_DRAIN_SECONDS = 6
_WRONG_TOKEN = "Discord refused the token. Copy a new one from the Bot page of the developer portal into DISCORD_TOKEN."


class _Tree(app_commands.CommandTree["Antilang"]):
    async def interaction_check(self, interaction: discord.Interaction, /) -> bool:
        command = interaction.command
        top = command and (getattr(command, "root_parent", None) or command)
        try:
            await self.client.admit(
                interaction, Access.OPEN_TO_BLOCKED if top and top.extras.get(OPEN_TO_BLOCKED) else Access.CHECKED
            )
        except UserError as error:
            if interaction.type is InteractionType.application_command:
                await self.client.report(interaction, error)
            return False
        return True

    async def on_error(self, interaction: discord.Interaction, error: app_commands.AppCommandError, /) -> None:
        await self.client.report(interaction, error)


class Antilang(commands.AutoShardedBot):
    """The bot. It adds the cogs, routes presses to their controls, and sends every error to one handler."""

    def __init__(self, service: Service) -> None:
        super().__init__(
            commands.when_mentioned,
            help_command=None,
            tree_cls=_Tree,
            intents=discord.Intents(guilds=True, guild_messages=True),  # Messages: only to learn of deleted posts.
            max_messages=None,
            allowed_mentions=discord.AllowedMentions.none(),
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True, private_channel=True),
            allowed_installs=app_commands.AppInstallationType(guild=True, user=True),
        )
        keep_interaction_channels(self)
        drop_stale_guilds_on_ready(self)
        self.service = service
        self._app = make_app(self, service)
        self._to_add = [cog(self._app) for cog in COGS]
        self.router = Router([*self._to_add, self._app.delivery, Confirmations()])
        self._answering: set[asyncio.Task[object]] = set()

    async def setup_hook(self) -> None:
        """Get ready after the token is accepted and before the gateway opens, so nobody waits for a model."""
        await self.service.guilds.claim_for(self.application_id or 0)
        await self.service.scrubber.at_start()
        if not self.service.models.offered:
            await self.service.load_models()
            gc.freeze()  # Otherwise each full collection would walk all of torch, and stall the loop.
        for cog in self._to_add:
            await self.add_cog(cog)
            for menu in cog.menus:
                self.tree.add_command(menu)
        await sync_commands(self, self.service.outbox)
        permissions = discord.Permissions(**dict.fromkeys(NEEDED, True))
        log.info("Models: %s", ", ".join(model.label for model in self.service.models.offered))
        log.info("Invite the bot: %s", discord.utils.oauth_url(self.application_id or 0, permissions=permissions))

    async def on_ready(self) -> None:
        log.info("Ready in %d servers", len(self.guilds))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type in (InteractionType.component, InteractionType.modal_submit):
            try:
                await self.admit(interaction, self.router.access(interaction))
                await self.router.dispatch(interaction)
            except Exception as error:  # noqa: BLE001
                await self.report(interaction, error)

    async def on_message(self, _: discord.Message, /) -> None:
        """Ignore messages. There are no text commands."""

    async def admit(self, interaction: discord.Interaction, access: Access) -> None:
        """Refuse a member who is blocked or past their allowance. The current task counts until it ends."""
        task = asyncio.current_task()
        assert task is not None
        self._answering.add(task)
        task.add_done_callback(self._answering.discard)
        if access is Access.FREE:
            return
        end = self.service.admission.begin_interaction(interaction.user.id)
        task.add_done_callback(lambda _: end())
        if access is Access.CHECKED:
            await self.service.blocks.require_unblocked(ViewContext.of(interaction, self.service).viewer)

    async def report(self, interaction: discord.Interaction, error: Exception) -> None:
        await failures.report(self.service, interaction, error)

    async def drain(self) -> None:
        """Take no new work, and give what is under way a few seconds to be saved and to say so."""
        await self.service.scrubber.stop()
        with suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_SECONDS):
                await asyncio.shield(self.service.admission.close())
                while self._answering:
                    await asyncio.wait(self._answering)
                await self.service.outbox.forget_finished()
        for task in self._answering:
            task.cancel()

    async def close(self) -> None:
        self._app.publisher.close()
        await super().close()


async def serve(config: Config) -> None:
    """Run the bot until SIGTERM or Ctrl-C."""
    token = config.bare_token
    if not (token.isascii() and token.isprintable()):
        raise UserError(_WRONG_TOKEN)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # Not loop.add_signal_handler, which Windows lacks.
        signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(stop.set))

    async with Service.open(config) as service, Antilang(service) as client:
        running = asyncio.create_task(_connect(client, token))
        running.add_done_callback(lambda _: stop.set())
        await stop.wait()
        if running.done():
            return running.result()
        log.info("Stopping")
        await client.drain()
        running.cancel()
    if not service.models.offered:
        os._exit(0)  # A download cannot be interrupted, and Python would wait for its thread.
    return None


async def _connect(client: Antilang, token: str) -> None:
    try:
        await client.start(token)
    except discord.LoginFailure as error:
        raise UserError(_WRONG_TOKEN) from error
    except (*failures.NETWORK_ERRORS, discord.ConnectionClosed, discord.GatewayNotFound) as error:
        raise ConnectionError(f"Cannot connect to Discord: {failures.describe(error)}.") from error

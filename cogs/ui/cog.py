"""The base of every feature's cog."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ParamSpec

import discord
from discord import app_commands
from discord.app_commands import Choice
from discord.ext import commands

from bot.domain.runs import Run
from bot.service import Service
from cogs.ui.context import ViewContext
from cogs.ui.delivery import Delivery
from cogs.ui.publisher import Publisher
from cogs.ui.reply import Reply

_P = ParamSpec("_P")

OPEN_TO_BLOCKED = "open to blocked members"
"""In the `extras` of a command or group: it works even for a member who is blocked."""


@dataclass(frozen=True, slots=True)
class App:
    """What all cogs share."""

    client: discord.Client
    service: Service
    publisher: Publisher
    delivery: Delivery


class Cog(commands.Cog):
    """One feature's commands and controls."""

    menus: Sequence[app_commands.ContextMenu] = ()
    """discord.py has no decorator for a cog's context menus, so the client adds these."""

    def __init__(self, app: App) -> None:
        self.client = app.client
        self.service = app.service
        self.publisher = app.publisher
        self.delivery = app.delivery

    def context(self, interaction: discord.Interaction, origin_message_id: int = 0) -> ViewContext:
        return ViewContext.of(interaction, self.service, origin_message_id)

    async def show_view(
        self, interaction: discord.Interaction, view: Callable[_P, Reply], /, *args: _P.args, **kwargs: _P.kwargs
    ) -> None:
        """Lay out a view in its server's turn, off the event loop, and show it as the answer."""
        group = self.context(interaction).viewer.group
        await (await self.service.worker.run(group, view, *args, **kwargs)).show(interaction)

    async def open_run(
        self, interaction: discord.Interaction, run_id: int, origin_message_id: int = 0
    ) -> tuple[ViewContext, Run]:
        context = self.context(interaction, origin_message_id)
        return context, await self.service.runs.get(context.viewer, run_id)

    async def suggest_models(self, _: discord.Interaction, typed: str) -> list[Choice[str]]:
        labels = [model.label for model in self.service.models.offered]
        return [Choice(name=label, value=label) for label in labels if typed.strip().casefold() in label.casefold()]

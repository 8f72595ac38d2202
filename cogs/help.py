"""`/help`."""

import time
from datetime import timedelta

import discord
from discord import ButtonStyle, app_commands

from bot.service import Service
from bot.types import BottomK, Normal
from cogs import explore
from cogs.lessons import LESSONS
from cogs.ui.actions import Action, button, choice, handles, menu
from cogs.ui.cog import Cog
from cogs.ui.delivery import deliver
from cogs.ui.reply import Reply


class Help(Cog):
    def __init__(self, service: Service) -> None:
        super().__init__(service)
        self._started = time.perf_counter()

    @app_commands.command(name="help")
    async def show_help(self, interaction: discord.Interaction) -> None:
        """What this is, and how a language model chooses its words."""
        await self._page(0).whisper(interaction)

    @handles(Action.HELP_TOPIC)
    async def topic(self, interaction: discord.Interaction) -> None:
        await self._page(choice(interaction)).show(interaction)

    @handles(Action.HELP_TRY)
    async def try_it(self, interaction: discord.Interaction, lesson: int, number: int) -> None:
        """Run a lesson's experiment, privately like the help itself, and on another model if its own is missing."""
        trial, scene, desk = LESSONS[lesson].trials[number], self.scene(interaction), self.service.desk
        models = self.service.writer.models
        model, sampler = next((m for m in models if m.label == trial.model), models[0]), trial.sampler
        if isinstance(sampler, Normal) and not trial.length:
            await explore.begin(self.service, interaction, trial.prompt, sampler, model.name, private=True)
            return
        if isinstance(sampler, BottomK):
            sampler = BottomK(min(sampler.k, model.size))
        length = min(trial.length, desk.token_cap(scene.viewer))
        order = desk.order(scene.viewer, trial.prompt, [sampler], length, model=model.name, private=True)
        await deliver(self.service, interaction, scene, order)

    def _page(self, number: int) -> Reply:
        lesson = LESSONS[number]
        tries = [
            button(t.label, Action.HELP_TRY.id(number, i), ButtonStyle.primary) for i, t in enumerate(lesson.trials)
        ]
        topics = [(i, other.title, None) for i, other in enumerate(LESSONS) if other is not lesson]
        return (
            Reply(f"### {lesson.title}\n{lesson.text}")
            .row(*tries)
            .row(menu("Learn how a model chooses", Action.HELP_TOPIC.id(), topics))
            .text("" if number else self._status())
        )

    def _status(self) -> str:
        running, waiting = self.service.writer.engine.backlog
        up = timedelta(seconds=time.perf_counter() - self._started)
        return (
            f"-# Models: {', '.join(model.label for model in self.service.writer.models)} · "
            f"Queue: {running} running, {waiting} waiting · "
            f"Up {up.days} d {up.seconds // 3600} h {up.seconds // 60 % 60} min"
        )

"""`/help`."""

import time
from datetime import timedelta
from typing import Any

import discord
from discord import ButtonStyle, app_commands

from cogs.explore.cog import begin
from cogs.help.lessons import LESSONS, ExploreTrial
from cogs.ui.cog import App, Cog
from cogs.ui.controls import control
from cogs.ui.reply import Reply
from cogs.ui.widgets import button, choice, menu

_STATUS = -1
"""The number of the page that is no lesson."""


class HelpCog(Cog):
    """`/help` and its lessons' experiments."""

    def __init__(self, app: App) -> None:
        super().__init__(app)
        self._started = time.perf_counter()

    @app_commands.command(name="help")
    async def show_help(self, interaction: discord.Interaction) -> None:
        """What this is, and how a language model chooses its words."""
        await self._page(0).send_ephemeral(interaction)

    @control("help_topic")
    async def topic(self, interaction: discord.Interaction) -> None:
        await self._page(choice(interaction)).show(interaction)

    @control("help_try")
    async def try_it(self, interaction: discord.Interaction, lesson: int, number: int) -> None:
        """Run a lesson's experiment, privately like the help itself, and on another model if its own is missing."""
        trial, context, models = LESSONS[lesson].trials[number], self.context(interaction), self.service.models
        model = next((m for m in models.offered if m.label == trial.model), models.offered[0])
        if isinstance(trial, ExploreTrial):
            await begin(self, interaction, trial.prompt, trial.sampler, model.name, private=True)
            return
        length = min(trial.length, self.service.guilds.token_cap(context.viewer.guild_id))
        samplers = [trial.sampler.fitted_to(model)]
        run_request = models.run_request(context.viewer, trial.prompt, samplers, length, model=model.name, private=True)
        await self.delivery.deliver(interaction, context, run_request)

    def _page(self, number: int) -> Reply:
        if number == _STATUS:
            return Reply().text("### About this bot", *self._status()).row(_topics(number))
        lesson = LESSONS[number]
        trials = sorted(enumerate(lesson.trials), key=lambda each: not each[1].featured)
        tries = [button(trial.label, HelpCog.try_it.id(number, i), ButtonStyle.primary) for i, trial in trials]
        return Reply(f"### {lesson.title}\n{lesson.text}").row(*tries).row(_topics(number))

    def _status(self) -> list[str]:
        running, waiting = self.service.admission.backlog
        up = timedelta(seconds=time.perf_counter() - self._started)
        return [
            f"**Models:** {', '.join(model.label for model in self.service.models.offered)}",
            f"**Queue:** {running} running, {waiting} waiting",
            f"**Up:** {up.days} d {up.seconds // 3600} h {up.seconds // 60 % 60} min",
        ]


def _topics(current: int) -> discord.ui.Select[Any]:
    titles = dict(enumerate(lesson.title for lesson in LESSONS)) | {_STATUS: "About this bot"}
    topics = [(number, title, None) for number, title in titles.items() if number != current]
    return menu("Learn how a model chooses", HelpCog.topic.id(), topics)

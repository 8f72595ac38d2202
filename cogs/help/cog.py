"""`/help`."""

import time
from datetime import timedelta
from typing import Any

import discord
from discord import ButtonStyle, app_commands

from cogs.explore.cog import begin
from cogs.help.lessons import LESSONS, ExploreTrial
from cogs.moderation import add_public_footer
from cogs.ui.cog import App, Cog
from cogs.ui.context import ViewContext
from cogs.ui.controls import control
from cogs.ui.reply import Reply
from cogs.ui.widgets import Button, button, choice, menu, page_buttons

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

    @control("help_page")
    async def turn_page(self, interaction: discord.Interaction, number: int, teacher_id: int = 0) -> None:
        """Turn a page. A posted lesson turns only for the member who posted it, and others read on in private."""
        context = self.context(interaction)
        if teacher_id == context.viewer.user_id and context.viewer.can_post:
            await interaction.response.defer()
            await self.show_view(interaction, _posted_lesson, number, context)
        else:
            await (Reply.send_ephemeral if teacher_id else Reply.show)(self._page(number), interaction)

    @control("help_post")
    async def post(self, interaction: discord.Interaction, number: int) -> None:
        context = self.context(interaction)
        answer = await self.delivery.begin_public_post(interaction, context)
        await answer.register()
        await (answer.send(self._page(number)) if answer.private else answer.send_view(_posted_lesson, number, context))

    @control("help_story")
    async def story(self, interaction: discord.Interaction) -> None:
        paragraphs = (" ".join(paragraph.split()) for paragraph in self.service.models.toy_story.split("\n\n"))
        await Reply().text("### All that the toy model has read", "\n\n".join(paragraphs)).send_ephemeral(interaction)

    @control("help_try")
    async def try_it(self, interaction: discord.Interaction, lesson: int, number: int, teacher_id: int = 0) -> None:
        """Run a lesson's experiment, on another model if its own is missing. A teacher's is public."""
        trial, context, models = LESSONS[lesson].trials[number], self.context(interaction), self.service.models
        model = next((m for m in models.offered if m.label == trial.model), models.offered[0])
        private = teacher_id != context.viewer.user_id
        if isinstance(trial, ExploreTrial):
            await begin(self, interaction, trial.prompt, trial.sampler, model.name, private=private)
            return
        length = min(trial.length, self.service.guilds.token_cap(context.viewer.guild_id))
        samplers = [trial.sampler.fitted_to(model)]
        run_request = models.run_request(
            context.viewer, trial.prompt, samplers, length, model=model.name, private=private
        )
        await self.delivery.deliver(interaction, context, run_request)

    def _page(self, number: int) -> Reply:
        if number == _STATUS:
            return Reply().text("### About this bot", *self._status()).row(_topics(number))
        return _lesson(number, button("Post here", HelpCog.post.id(number))).row(_topics(number))

    def _status(self) -> list[str]:
        running, waiting = self.service.admission.backlog
        up = timedelta(seconds=time.perf_counter() - self._started)
        return [
            f"**Models:** {', '.join(model.label for model in self.service.models.offered)}",
            f"**Queue:** {running} running, {waiting} waiting",
            f"**Up:** {up.days} d {up.seconds // 3600} h {up.seconds // 60 % 60} min",
        ]


def _lesson(number: int, extra: Button | None, *teacher_id: int) -> Reply:
    lesson = LESSONS[number]
    trials = sorted(enumerate(lesson.trials), key=lambda each: not each[1].featured)
    tries = [button(t.label, HelpCog.try_it.id(number, i, *teacher_id), ButtonStyle.primary) for i, t in trials]
    story = button("Read its story", HelpCog.story.id()) if lesson.tells_story else None
    turns = page_buttons(number, number + 1 < len(LESSONS), lambda to: HelpCog.turn_page.id(to, *teacher_id))
    return Reply(f"### {lesson.title}\n{lesson.text}").row(*tries, story).row(*turns, extra)


def _posted_lesson(number: int, context: ViewContext) -> Reply:
    return add_public_footer(_lesson(number, None, context.viewer.user_id), context.viewer, context.mask)


def _topics(current: int) -> discord.ui.Select[Any]:
    titles = dict(enumerate(lesson.title for lesson in LESSONS)) | {_STATUS: "About this bot"}
    topics = [(number, title, None) for number, title in titles.items() if number != current]
    return menu("Learn how a model chooses", HelpCog.topic.id(), topics)

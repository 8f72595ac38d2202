"""The message that shows a finished run, and its Again button."""

import discord
from discord import ButtonStyle

from bot.domain.runs import Run
from cogs.details import DetailsCog
from cogs.sharing import SharingCog
from cogs.ui import captions
from cogs.ui.cards import add_run
from cogs.ui.cog import Cog
from cogs.ui.context import ViewContext
from cogs.ui.controls import control
from cogs.ui.reply import Reply
from cogs.ui.widgets import Button, button


class ResultsCog(Cog):
    """Again."""

    @control("again")
    async def again(self, interaction: discord.Interaction, run_id: int) -> None:
        context, run = await self.open_run(interaction, run_id)
        await self.delivery.deliver(interaction, context, self.service.runs.again(context.viewer, run))


def result_view(run: Run, context: ViewContext) -> Reply:
    again, details = run_buttons(run)
    share = button("Share", SharingCog.ask.id(run.id)) if context.is_home_of(run) and not run.flagged else None
    asked_by = "" if run.private else captions.asked_by(run.author_id, run.author_name, context.mask)
    return add_run(Reply(), run, context.mask, can_attach=context.can_attach).text(asked_by).row(again, share, details)


def run_buttons(run: Run) -> tuple[Button, Button]:
    """Make Again and Details, which every view of a run has."""
    return (
        button("Again", ResultsCog.again.id(run.id), ButtonStyle.primary),
        button("Details", DetailsCog.details.id(run.id)),
    )

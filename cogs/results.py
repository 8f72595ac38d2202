"""The message that shows a finished run, and the controls that make another from it."""

import discord
from discord import ButtonStyle

from antilang.samplers import BottomK, Descent
from bot.domain.runs import Run
from cogs.details import DetailsCog
from cogs.sharing import SharingCog
from cogs.ui import captions
from cogs.ui.cards import add_run
from cogs.ui.cog import Cog
from cogs.ui.context import ViewContext
from cogs.ui.controls import control
from cogs.ui.options import DEPTHS, depth_name
from cogs.ui.reply import Reply
from cogs.ui.widgets import Button, button, choice, menu

_DESCENT = 0
"""Its value in the menu of depths."""


class ResultsCog(Cog):
    """Again, and the menu of depths."""

    @control("again")
    async def again(self, interaction: discord.Interaction, run_id: int) -> None:
        context, run = await self.open_run(interaction, run_id)
        await self.delivery.deliver(interaction, context, self.service.runs.again(context.viewer, run))

    @control("other_depth")
    async def other_depth(self, interaction: discord.Interaction, run_id: int) -> None:
        context, run = await self.open_run(interaction, run_id)
        sampler = Descent() if (depth := choice(interaction)) == _DESCENT else BottomK(depth=depth)
        await self.delivery.deliver(
            interaction, context, self.service.runs.at_other_depth(context.viewer, run, sampler)
        )


def result_view(run: Run, context: ViewContext) -> Reply:
    again, details = run_buttons(run)
    share = button("Share", SharingCog.ask.id(run.id)) if context.is_home_of(run) and not run.flagged else None
    asked_by = "" if run.private else captions.asked_by(run.author_id, run.author_name, context.mask)
    reply = add_run(Reply(), run, context.mask, can_attach=context.can_attach).text(asked_by).row(again, share, details)
    depths = [
        (_DESCENT, "Descend", "from ordinary language all the way down"),
        *((depth, f"Depth: {depth_name(depth).lower()}", meaning) for depth, meaning in DEPTHS.items()),
    ]
    return reply.row(menu("Same prompt, another depth", ResultsCog.other_depth.id(run.id), depths))


def run_buttons(run: Run) -> tuple[Button, Button]:
    """Make Again and Details, which every view of a run has."""
    return (
        button("Again", ResultsCog.again.id(run.id), ButtonStyle.primary),
        button("Details", DetailsCog.details.id(run.id)),
    )

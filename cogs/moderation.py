"""Report, `/reports` and Remove."""

import logging
from functools import partial

import discord
from discord import ButtonStyle, app_commands

from antilang.render.export import output_text
from antilang.render.odds import count
from bot.domain.community import MAX_REASON_CHARS, Report
from bot.domain.runs import Run
from bot.safety.masking import Mask
from cogs.ui import captions
from cogs.ui.cog import Cog
from cogs.ui.confirmation import confirmation
from cogs.ui.context import ViewContext
from cogs.ui.controls import control
from cogs.ui.markdown import code_block, code_span
from cogs.ui.reply import Reply, compose, think_privately
from cogs.ui.widgets import answers, button, field, show_form

log = logging.getLogger(__name__)

_LISTED = 3


class ModerationCog(Cog):
    """Members report results, and moderators deal with the reports."""

    @app_commands.command()
    @app_commands.guild_only()
    @app_commands.guild_install()
    @app_commands.default_permissions(manage_messages=True)
    async def reports(self, interaction: discord.Interaction) -> None:
        """The reports that are waiting for a moderator."""
        await think_privately(interaction)
        await (await self._list(self.context(interaction))).show(interaction)

    @control("ask_report")
    async def ask_reason(self, interaction: discord.Interaction, run_id: int, origin_message_id: int) -> None:
        context, run = await self.open_run(interaction, run_id, origin_message_id)
        readers = "This server's moderators" if context.is_home_of(run) else "The bot's operator"
        reason = field(
            "reason",
            "What is wrong?",
            f"{readers} will see the result and who reported it.",
            MAX_REASON_CHARS,
            required=True,
        )
        await show_form(interaction, f"Report #{run_id}", ModerationCog.report.id(run_id, origin_message_id), reason)

    @control("report")
    async def report(self, interaction: discord.Interaction, run_id: int, origin_message_id: int) -> None:
        await think_privately(interaction)
        context, run = await self.open_run(interaction, run_id, origin_message_id)
        at_home = context.is_home_of(run)
        await self.service.moderation.report(
            context.viewer, run_id, answers(interaction)["reason"], to_moderators=at_home
        )
        if at_home:
            await self.publisher.sync(run.guild_id)
        else:
            log.warning("Result #%d was reported to you. See: antilang reports", run_id)
        await Reply(f"Thank you. Your report is with {'the moderators' if at_home else 'the operator'}.").show(
            interaction
        )

    @control("ask_remove")
    async def ask_remove(self, interaction: discord.Interaction, run_id: int, origin_message_id: int) -> None:
        question = f"Remove #{run_id} and its posts for everyone? This cannot be undone."
        await confirmation(question, "Remove", ModerationCog.remove.id(run_id, origin_message_id)).show(interaction)

    @control("remove")
    async def remove(self, interaction: discord.Interaction, run_id: int, origin_message_id: int) -> None:
        await interaction.response.defer()
        removal = partial(self.service.moderation.remove, self.context(interaction, origin_message_id).viewer, run_id)
        left = await self.publisher.removing(interaction.guild_id, removal)
        await Reply(f"#{run_id} is removed.{left}").show(interaction)

    @control("uphold")
    async def uphold(self, interaction: discord.Interaction, report_id: int, post_id: int) -> None:
        await self._close(interaction, report_id, post_id, remove=True)

    @control("dismiss")
    async def dismiss(self, interaction: discord.Interaction, report_id: int, post_id: int) -> None:
        await self._close(interaction, report_id, post_id, remove=False)

    async def _close(self, interaction: discord.Interaction, report_id: int, post_id: int, *, remove: bool) -> None:
        """Deal with a report. Pressed in the list, redraw the list; pressed on a post, which will go, reply apart."""
        context = self.context(interaction)
        await interaction.response.defer(ephemeral=True, thinking=bool(post_id))
        closing = partial(self.service.moderation.close, context.viewer, report_id, remove=remove)
        left = await self.publisher.removing(interaction.guild_id, closing)
        done = ("The result is removed." if remove else "The report is dismissed.") + left
        await (Reply(done) if post_id else await self._list(context, done)).show(interaction)

    async def _list(self, context: ViewContext, news: str = "") -> Reply:
        reports, total = await self.service.moderation.queue(context.viewer, _LISTED)
        reply = Reply().text(news, f"### {count(total, 'open report')}")
        for report, run in reports:
            rules = {"age_restricted": context.viewer.age_restricted, "can_attach": context.can_attach}
            await compose(add_report, reply, report, run, context.mask, **rules)
        return reply.text("-# The oldest come first. More appear as you deal with these." if total > _LISTED else "")


def add_report(
    reply: Reply,
    report: Report,
    run: Run,
    mask: Mask,
    *,
    age_restricted: bool,
    can_attach: bool = True,
    post_id: int = 0,
) -> Reply:
    """Show a reported run to moderators. Its text does not leave an age-restricted channel for another kind."""
    where = f"https://discord.com/channels/{run.guild_id}/{run.channel_id}/{run.message_id}"
    reply.text(
        f"**Report on #{run.id}** by <@{run.author_id}>" + ("" if run.private else f" · [message]({where})"),
        f"<@{report.reporter_id}> says: {code_span(mask(report.reason), MAX_REASON_CHARS)}",
    )
    if run.age_restricted and not age_restricted:
        reply.text("-# It was made in an age-restricted channel. Use /reports in one to read it.")
    else:
        reply.text(captions.title(run, mask), code_block(captions.glimpse(run, mask, 250)))
        if can_attach:
            reply.file(f"report-{report.id}.txt", output_text(run.generations, mask))
    return reply.row(
        button("Remove result", ModerationCog.uphold.id(report.id, post_id), ButtonStyle.danger),
        button("Dismiss", ModerationCog.dismiss.id(report.id, post_id)),
    )

"""`/reports`, and the buttons under a report. A `post_id` of 0 means that the report stands in that list."""

from collections.abc import Sequence

import discord
from discord import ButtonStyle, app_commands

from antilang.errors import UserError
from antilang.render.odds import count
from antilang.render.text import one_line
from bot.domain.moderation import MAX_REASON_CHARS, Report, Subject
from bot.safety.masking import Mask
from bot.service.access import can_read_report
from bot.service.reports import PAGE_REPORTS
from cogs.moderation import BLOCKING_EXPLAINED, carry_out_removal
from cogs.ui import captions
from cogs.ui.cog import Cog
from cogs.ui.confirmation import confirmation
from cogs.ui.context import ViewContext
from cogs.ui.controls import control
from cogs.ui.markdown import clip_for_block, code_block, code_span, small
from cogs.ui.reply import Reply, think_privately
from cogs.ui.widgets import button, page_buttons

_SHOWN_CHARS = 250
_REVEALED_CHARS = 1500
_AGE_RESTRICTED = "It was made in a channel that is or may be age-restricted. Use /reports there to read it."


class ReportsCog(Cog):
    """Moderators read and close reports."""

    @app_commands.command()
    @app_commands.allowed_contexts(guilds=True, dms=False, private_channels=False)
    @app_commands.allowed_installs(guilds=True, users=False)
    @app_commands.default_permissions(manage_messages=True)
    async def reports(self, interaction: discord.Interaction) -> None:
        """The reports that are waiting for a moderator."""
        await think_privately(interaction)
        await self._show_page(interaction, 0)

    @control("reports_page")
    async def turn_page(self, interaction: discord.Interaction, number: int) -> None:
        await interaction.response.defer()
        await self._show_page(interaction, number)

    @control("uphold")
    async def uphold(self, interaction: discord.Interaction, report_id: int, post_id: int) -> None:
        context, report = await self._begin_closing(interaction, report_id, post_id)
        done = await carry_out_removal(self, context, report.subject, block=False)
        await self._finish_closing(interaction, report, post_id, done)

    @control("ask_block")
    async def ask_block(self, interaction: discord.Interaction, report_id: int) -> None:
        context = self.context(interaction)
        subject = (await self.service.reports.for_moderator(context.viewer, report_id)).subject
        await think_privately(interaction)
        await self.show_view(interaction, _block_view, report_id, subject, context)

    @control("block")
    async def block(self, interaction: discord.Interaction, report_id: int) -> None:
        context, report = await self._begin_closing(interaction, report_id, 0)
        await self._finish_closing(
            interaction, report, 0, await carry_out_removal(self, context, report.subject, block=True)
        )

    @control("dismiss")
    async def dismiss(self, interaction: discord.Interaction, report_id: int, post_id: int) -> None:
        _, report = await self._begin_closing(interaction, report_id, post_id)
        left = await self.publisher.take_down(await self.service.reports.dismiss(report))
        await self._finish_closing(interaction, report, post_id, f"The report is dismissed.{left}")

    @control("dismiss_all")
    async def dismiss_all(self, interaction: discord.Interaction, report_id: int, post_id: int) -> None:
        _, report = await self._begin_closing(interaction, report_id, post_id)
        left = await self.publisher.take_down(await self.service.reports.dismiss_all_from_its_reporter(report))
        await self._finish_closing(interaction, report, post_id, f"All of that member's reports are dismissed.{left}")

    @control("reveal")
    async def reveal(self, interaction: discord.Interaction, report_id: int) -> None:
        context = self.context(interaction)
        report = await self.service.reports.for_moderator(context.viewer, report_id)
        if not can_read_report(report, context.viewer):
            raise UserError(_AGE_RESTRICTED)
        await think_privately(interaction)
        await self.show_view(interaction, _unmasked_view, report, context)

    async def _begin_closing(
        self, interaction: discord.Interaction, report_id: int, post_id: int
    ) -> tuple[ViewContext, Report]:
        """Acknowledge so that the list is redrawn, but a post, which is about to go, gets a reply of its own."""
        context = self.context(interaction)
        await interaction.response.defer(ephemeral=True, thinking=bool(post_id))
        return context, await self.service.reports.for_moderator(context.viewer, report_id)

    async def _finish_closing(self, interaction: discord.Interaction, report: Report, post_id: int, news: str) -> None:
        if post_id:
            await Reply(news).show(interaction)
        else:
            await self._show_page(interaction, await self.service.reports.page_of(report), news)

    async def _show_page(self, interaction: discord.Interaction, number: int, news: str = "") -> None:
        context = self.context(interaction)
        reports, number, total = await self.service.reports.page(context.viewer, number)
        await self.show_view(interaction, reports_view, reports, number, total, news, context)


def reports_view(reports: Sequence[Report], number: int, total: int, news: str, context: ViewContext) -> Reply:
    page = f" · page {number + 1}, oldest first" if total > PAGE_REPORTS else ""
    reply = Reply().text(news, f"### {count(total, 'open report')}{page}")
    for report in reports:
        readable = can_read_report(report, context.viewer)
        add_report(reply, report, context.mask, readable=readable, can_attach=context.can_attach)
    return reply.row(*page_buttons(number, (number + 1) * PAGE_REPORTS < total, ReportsCog.turn_page.id))


def add_report(
    reply: Reply, report: Report, mask: Mask, *, readable: bool, can_attach: bool = True, post_id: int = 0
) -> Reply:
    subject = report.subject
    link = f"https://discord.com/channels/{subject.guild_id}/{subject.channel_id}/{subject.message_id}"
    author = captions.member(subject.author_id, subject.author_name, mask, linked=True)
    reporter = captions.member(report.reporter_id, report.reporter_name, mask, linked=True)
    text = mask(report.text) if readable else ""
    shown = clip_for_block(one_line(text), _SHOWN_CHARS)
    reply.text(
        f"**Report on {subject.label}** by {author}" + (f" · [message]({link})" if subject.message_id else ""),
        f"{reporter} says: {code_span(mask(report.reason), MAX_REASON_CHARS)}",
        code_block(shown) if readable else small(_AGE_RESTRICTED),
    )
    if can_attach and shown.endswith("…"):
        reply.file(f"report-{report.id}.txt", text.encode())
    return reply.row(
        button("Remove result", ReportsCog.uphold.id(report.id, post_id), ButtonStyle.danger),
        button("Remove and block", ReportsCog.ask_block.id(report.id), ButtonStyle.danger),
    ).row(
        button("Dismiss", ReportsCog.dismiss.id(report.id, post_id)),
        button("Dismiss all by this reporter", ReportsCog.dismiss_all.id(report.id, post_id)),
        button("Show unmasked", ReportsCog.reveal.id(report.id)) if readable and text != report.text else None,
    )


def _block_view(report_id: int, subject: Subject, context: ViewContext) -> Reply:
    author = captions.member(subject.author_id, subject.author_name, context.mask, linked=True)
    question = f"Remove this and block {author}?\n{small(BLOCKING_EXPLAINED)}"
    return confirmation(question, "Remove and block", ReportsCog.block.id(report_id))


def _unmasked_view(report: Report, context: ViewContext) -> Reply:
    shown = clip_for_block(report.text, _REVEALED_CHARS)
    reply = Reply().text("The reported text, unmasked:", code_block(shown))
    if context.can_attach and shown.endswith("…"):
        reply.file(f"report-{report.id}.txt", report.text.encode())
    return reply

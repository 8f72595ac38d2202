"""Report, Remove and Delete, on anything public that carries a member's text."""

import logging
from functools import partial

import discord
from discord import ButtonStyle

from antilang.errors import UserError
from bot.domain.moderation import MAX_REASON_CHARS, Subject
from bot.domain.viewer import Viewer
from bot.safety.masking import Mask
from bot.service.access import can_remove
from cogs.ui import captions
from cogs.ui.cog import Cog
from cogs.ui.confirmation import cancel_button, confirmation
from cogs.ui.context import ViewContext
from cogs.ui.controls import control
from cogs.ui.markdown import small
from cogs.ui.reading import shown_text
from cogs.ui.reply import Reply, think_privately
from cogs.ui.widgets import answers, button, field, show_form

log = logging.getLogger(__name__)

BLOCKING_EXPLAINED = (
    "Blocking also takes down all their other public results and finds in this server, and bars them from the bot "
    "here until an admin lifts it in /settings blocks."
)


class ModerationCog(Cog):
    """A run's controls are in its Details. Any other public message has its own: see `add_public_footer`."""

    @control("ask_report")
    async def ask_reason(self, interaction: discord.Interaction, run_id: int, origin_message_id: int) -> None:
        context, run = await self.open_run(interaction, run_id, origin_message_id)
        await self.service.reports.begin_on_run(context.viewer, run_id)
        custom_id = ModerationCog.report.id(run_id, origin_message_id)
        await self._show_form(interaction, f"Report #{run_id}", custom_id, to_moderators=context.is_home_of(run))

    @control("report")
    async def report(self, interaction: discord.Interaction, run_id: int, origin_message_id: int) -> None:
        await think_privately(interaction)
        viewer, reason = self.context(interaction, origin_message_id).viewer, answers(interaction)["reason"]
        await self._thank(interaction, await self.service.reports.report_run(viewer, run_id, reason))

    @control("ask_report_message")
    async def ask_reason_for_message(self, interaction: discord.Interaction) -> None:
        context = self.context(interaction)
        assert interaction.message is not None
        await self.service.reports.begin_on_message(
            context.viewer, interaction.message.id, shown_text(interaction.message)
        )
        custom_id = ModerationCog.report_message.id()
        await self._show_form(interaction, "Report this", custom_id, to_moderators=context.viewer.has_bot)

    @control("report_message")
    async def report_message(self, interaction: discord.Interaction) -> None:
        await think_privately(interaction)
        assert interaction.message is not None
        viewer, message = self.context(interaction).viewer, interaction.message
        reason = answers(interaction)["reason"]
        await self._thank(
            interaction, await self.service.reports.report_message(viewer, message.id, shown_text(message), reason)
        )

    @control("ask_remove")
    async def ask_remove(self, interaction: discord.Interaction, run_id: int, origin_message_id: int) -> None:
        question = f"Remove #{run_id} and its posts for everyone?"
        link = partial(ModerationCog.remove.id, run_id, origin_message_id)
        await _removal_view(question, link(False), link(True), self.context(interaction).viewer).show(interaction)

    @control("remove")
    async def remove(
        self, interaction: discord.Interaction, run_id: int, origin_message_id: int, block: bool = False
    ) -> None:
        await interaction.response.defer()
        context, run = await self.open_run(interaction, run_id, origin_message_id)
        await Reply(await carry_out_removal(self, context, Subject.of(run), block=block)).show(interaction)

    @control("ask_delete_message")
    async def ask_delete_message(self, interaction: discord.Interaction) -> None:
        context = self.context(interaction)
        viewer, message_id = context.viewer, context.origin_message_id
        subject = await self.service.runs.public_message(viewer, message_id)
        if subject.author_id == viewer.user_id:
            question = "Delete this for everyone? This cannot be undone."
            reply = confirmation(question, "Delete", ModerationCog.delete_message.id(message_id))
        elif can_remove(subject, viewer):
            link = partial(ModerationCog.remove_message.id, message_id)
            reply = _removal_view("Remove this for everyone?", link(False), link(True), viewer)
        else:
            raise UserError("Only its author or a moderator can delete this. If something is wrong, press Report.")
        await reply.send_ephemeral(interaction)

    @control("delete_message")
    async def delete_message(self, interaction: discord.Interaction, message_id: int) -> None:
        await interaction.response.defer()
        post_ids = await self.service.runs.delete_message(self.context(interaction).viewer, message_id)
        await Reply((await self.publisher.take_down(post_ids)).strip() or "It is deleted.").show(interaction)

    @control("remove_message")
    async def remove_message(self, interaction: discord.Interaction, message_id: int, block: bool) -> None:
        await interaction.response.defer()
        context = self.context(interaction)
        subject = await self.service.runs.public_message(context.viewer, message_id)
        await Reply(await carry_out_removal(self, context, subject, block=block)).show(interaction)

    async def _show_form(
        self, interaction: discord.Interaction, title: str, custom_id: str, *, to_moderators: bool
    ) -> None:
        readers = "This server's moderators" if to_moderators else "The bot's operator"
        hint = f"{readers} will see the text and who reported it."
        await show_form(
            interaction, title, custom_id, field("reason", "What is wrong?", hint, MAX_REASON_CHARS, required=True)
        )

    async def _thank(self, interaction: discord.Interaction, guild_id: int | None) -> None:
        if guild_id:
            await self.publisher.send_new(guild_id)
        else:
            log.warning("A member sent you a report. See: antilang reports")
        readers = "the moderators" if guild_id else "the operator"
        await Reply(f"Thank you. Your report is with {readers}.").show(interaction)


def add_public_footer(reply: Reply, author: Viewer | Subject, mask: Mask) -> Reply:
    """End a public message that is not a run with who asked for it, Report and Delete."""
    who = (author.user_id, author.name) if isinstance(author, Viewer) else (author.author_id, author.author_name)
    return reply.text(captions.asked_by(*who, mask)).row(
        button("Report", ModerationCog.ask_reason_for_message.id()),
        button("Delete", ModerationCog.ask_delete_message.id()),
    )


async def carry_out_removal(cog: Cog, context: ViewContext, subject: Subject, *, block: bool) -> str:
    """Remove something as a moderator, leave a line in the reports channel, and return what to tell them."""
    viewer = context.viewer
    post_ids = await cog.service.moderation.remove(viewer, subject, block=block)
    mask = cog.service.guilds.mask(viewer.guild_id, age_restricted=False)
    people = (viewer.user_id, viewer.name), (subject.author_id, subject.author_name)
    moderator, author = await cog.service.worker.run(
        viewer.group, lambda: [captions.member(user_id, name, mask, linked=True) for user_id, name in people]
    )
    ending = ", and blocked them." if block else "."
    await cog.service.outbox.add_note(viewer.guild_id or 0, f"{moderator} removed {subject.label} by {author}{ending}")
    left = await cog.publisher.take_down(post_ids)
    cog.publisher.sync_soon(viewer.guild_id)
    return f"You removed {subject.label} by {author}{ending}{left}"


def _removal_view(question: str, remove_id: str, block_id: str, viewer: Viewer) -> Reply:
    reply = Reply().text(f"{question} This cannot be undone.", small(BLOCKING_EXPLAINED) if viewer.moderator else "")
    return reply.row(
        button("Remove", remove_id, ButtonStyle.danger),
        button("Remove and block", block_id, ButtonStyle.danger) if viewer.moderator else None,
        cancel_button(),
    )

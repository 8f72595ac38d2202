"""A job's life in Discord: admit, acknowledge, show progress, screen, save, reply."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Hashable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

import discord
from discord import ButtonStyle

from antilang.errors import UserError
from antilang.generation import Finish, Generation, Request
from bot.domain.runs import ProgressMessage, Run, RunRequest
from bot.errors import StorageError
from bot.service import Service
from bot.service.admission import ActiveJob
from bot.service.publicity import KeptPrivate
from cogs.ui.answer import EXPLANATIONS, Answer
from cogs.ui.cards import add_texts
from cogs.ui.context import ViewContext
from cogs.ui.controls import Access, control
from cogs.ui.failures import EXPIRED, NETWORK_ERRORS, is_blocked
from cogs.ui.reply import Reply, is_thinking_in_public, note_public_thinking
from cogs.ui.widgets import button

QUIET_SECONDS = 1.5
"""A job that is done sooner shows no progress."""

DEADLINE_SECONDS = 14 * 60
"""An interaction can be edited for 15 minutes."""

_BAR_LENGTH = 12

_EDITS_A_SECOND = 4
"""Progress edits for all jobs together, so that under load the processor goes to the model and not to edits."""


class Delivery:
    """Runs jobs while their members watch. `result_view` lays out a finished run."""

    def __init__(self, service: Service, result_view: Callable[[Run, ViewContext], Reply]) -> None:
        self._service = service
        self._result_view = result_view

    @asynccontextmanager
    async def working(
        self,
        interaction: discord.Interaction,
        context: ViewContext,
        requests: Sequence[Request],
        *,
        private: bool,
        in_place: bool = False,
        resume_key: Hashable = None,
    ) -> AsyncIterator[tuple[ActiveJob, Answer]]:
        """Start a job and show its progress. The block awaits it; no progress edit lands after the block.

        Admission comes first, because a public "thinking" cannot become a private refusal. `in_place` finishes
        something already begun: there is no cooldown, and the pressed message stays until the result replaces it.
        """
        admit = self._service.admission.admit
        with admit(interaction.id, context.viewer, requests, cooldown=not in_place, resume_key=resume_key) as active:
            if in_place:
                await interaction.response.defer()
                answer, message = Answer.in_place(self._service, interaction, context, private=private), None
            else:
                answer, message = await self._acknowledge(interaction, context, private=private)
            watching = asyncio.create_task(self._watch(interaction, active, message))
            shown_in_public = False
            try:
                yield active, answer
                shown_in_public = not answer.private
            finally:
                if is_thinking_in_public(interaction) and not shown_in_public:
                    self._service.publicity.release_place(context.viewer)
                if await watching and message:
                    await self._service.outbox.forget_progress(message.message_id)

    async def deliver(
        self, interaction: discord.Interaction, context: ViewContext, asked: RunRequest, *, in_place: bool = False
    ) -> None:
        """Make a run, screen it, save it, and only then show it."""
        working = self.working(interaction, context, asked.requests, private=asked.private, in_place=in_place)
        async with working as (active, answer):
            generations = await active.result()
            await self._service.screen.withhold_self_harm(context.viewer, generations)
            await answer.screen(generations)
            active.require_wanted()
            asked = replace(asked, private=answer.private, flagged=answer.reason is KeptPrivate.FLAGGED)
            try:
                run = await self._service.runs.save(asked, context.viewer, answer.message_id, generations)
            except StorageError as error:
                if not answer.private:
                    answer.reason = KeptPrivate.NOT_STORED
                card = await self._service.worker.run(
                    context.viewer.group, _unsaved_view, generations, context, str(error)
                )
            else:
                card = await self._service.worker.run(context.viewer.group, self._result_view, run, context)
        try:
            await answer.send(card)
        except discord.HTTPException as error:
            if error.code not in EXPIRED or answer.public_message_id is None:
                raise
            # The interaction's token has expired, but the bot may still edit its own public message.
            channel = interaction.client.get_partial_messageable(context.viewer.channel_id)
            notice = Reply("Discord's time for this reply ran out. The result is in /gallery mine.")
            await notice.replace(channel.get_partial_message(answer.public_message_id))

    async def begin_public_post(self, interaction: discord.Interaction, context: ViewContext) -> Answer:
        """Acknowledge a press of Post here, or refuse it: a private copy of what they are looking at is of no use."""
        if reason := self._service.publicity.claim_place(context.viewer):
            raise UserError(f"This cannot be posted: {EXPLANATIONS[reason]}")
        response = await interaction.response.defer(thinking=True)
        assert response is not None
        return Answer(self._service, interaction, context, None if response.is_ephemeral() else response.message_id)

    @control("stop", access=Access.FREE)
    async def stop(self, interaction: discord.Interaction, key: int) -> None:
        self._service.admission.stop(key, interaction.user.id)
        await interaction.response.defer()

    async def _acknowledge(
        self, interaction: discord.Interaction, context: ViewContext, *, private: bool
    ) -> tuple[Answer, ProgressMessage]:
        reason = None if private else self._service.publicity.claim_place(context.viewer)
        private = private or reason is not None
        response = await interaction.response.defer(ephemeral=private, thinking=True)
        assert response is not None
        # Discord forces a user-installed app's reply to be private where the server says so.
        public = not (private or response.is_ephemeral())
        if public:
            note_public_thinking(interaction)
        viewer, message_id = context.viewer, response.message_id or 0
        return (
            Answer(self._service, interaction, context, message_id if public else None, reason),
            ProgressMessage(message_id, viewer.guild_id, viewer.channel_id, public, interaction.token),
        )

    async def _watch(
        self, interaction: discord.Interaction, active: ActiveJob, message: ProgressMessage | None
    ) -> bool:
        """Show progress in a message, if there is one, and say whether any was shown.

        Each edit waits for the last and shows the newest state, so slow edits never pile up.
        """
        admission, started = self._service.admission, time.perf_counter()
        due, shown = started + QUIET_SECONDS, None
        async for _ in active.job.steps():
            now = time.perf_counter()
            if now - started > DEADLINE_SECONDS:
                admission.stop(active.key, active.member.user_id, Finish.TIMEOUT)
            if message is None or now < due:
                continue
            progress = _progress(admission.place(active), active.job.generations)
            if shown is None:
                await self._service.outbox.note_progress(message)
            if progress != shown:
                try:
                    stop = button("Stop", Delivery.stop.id(active.key), ButtonStyle.danger)
                    await Reply(progress).row(stop).show(interaction)
                except NETWORK_ERRORS as error:
                    if _is_final(error):
                        admission.stop(active.key, active.member.user_id)
                        await self._service.outbox.forget_progress(message.message_id)
                        raise
            due, shown = time.perf_counter() + max(1, sum(admission.backlog) / _EDITS_A_SECOND), progress
        return shown is not None


def _progress(place: int | None, generations: Sequence[Generation]) -> str:
    """Say how far a job has got. It shows none of the text, which is yet to be screened."""
    written = sum(len(generation.tokens) for generation in generations)
    wanted = sum(len(g.request.chosen) + g.request.max_new_tokens for g in generations)
    if place:
        return f"Waiting: number {place:,} in the queue."
    if not written:
        return "Reading the prompt…"
    filled = _BAR_LENGTH * written // wanted
    return f"Working: {written:,} of {wanted:,} tokens\n{'▰' * filled}{'▱' * (_BAR_LENGTH - filled)}"


def _unsaved_view(generations: Sequence[Generation], context: ViewContext, reason: str) -> Reply:
    return add_texts(Reply(f"**Not saved.** {reason}"), generations, context.mask, can_attach=context.can_attach)


def _is_final(error: Exception) -> bool:
    """Whether no later edit can work either: the message or the token is gone, or the text is refused."""
    return isinstance(error, discord.HTTPException) and (error.status in (401, 403, 404) or is_blocked(error))

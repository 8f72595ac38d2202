"""A job's life in Discord: admit, acknowledge, show progress, save, reply."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

import discord
from discord import ButtonStyle

from antilang.generation import Finish, Generation, Request
from antilang.render.decoding import decode_masked
from antilang.render.text import clip_start, visible
from bot.domain.runs import Run, RunRequest
from bot.errors import StorageError
from bot.service import Service
from bot.service.admission import ActiveJob
from cogs.ui import captions
from cogs.ui.cards import add_texts
from cogs.ui.context import ViewContext
from cogs.ui.controls import control
from cogs.ui.failures import EXPIRED, NETWORK_ERRORS, is_blocked
from cogs.ui.markdown import code_block
from cogs.ui.reply import Reply, compose
from cogs.ui.widgets import button

QUIET_SECONDS = 1.5
"""A job that is done sooner shows no progress."""

DEADLINE_SECONDS = 14 * 60
"""An interaction can be edited for 15 minutes."""

_EDITS_A_SECOND = 4
"""Progress edits for all jobs together, so that under load the processor goes to the model and not to edits."""


@dataclass(frozen=True, slots=True)
class Acknowledged:
    """A job whose interaction has been answered with "thinking"."""

    active: ActiveJob
    message_id: int | None
    private: bool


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
    ) -> AsyncIterator[Acknowledged]:
        """Start a job and show its progress. The block awaits it; no progress edit lands after the block.

        Admission comes first, because a public "thinking" cannot become a private refusal. `in_place` finishes
        something already begun: there is no cooldown, and the pressed message stays until the result replaces it.
        """
        with self._service.admission.admit(interaction.id, context.viewer, requests, cooldown=not in_place) as active:
            response = await interaction.response.defer(ephemeral=private, thinking=not in_place)
            assert response is not None
            message_id = context.viewer.message_id if in_place else response.message_id
            watching = asyncio.create_task(self._watch(interaction, context, active, quietly=in_place))
            try:
                # Discord forces a user-installed app's reply to be private where the server says so.
                yield Acknowledged(active, message_id, private or response.is_ephemeral())
            finally:
                await watching

    async def deliver(
        self, interaction: discord.Interaction, context: ViewContext, asked: RunRequest, *, in_place: bool = False
    ) -> None:
        """Make a run, save it, and only then show it as finished."""
        async with self.working(interaction, context, asked.requests, private=asked.private, in_place=in_place) as work:
            generations = await work.active.result()
            try:
                run = await self._service.runs.save(
                    replace(asked, private=work.private), context.viewer, work.message_id, generations
                )
            except StorageError as error:
                card = await compose(_unsaved_view, generations, context, str(error))
            else:
                card = await compose(self._result_view, run, context)
        try:
            await card.show(interaction)
        except discord.HTTPException as error:
            if error.code not in EXPIRED or work.private or work.message_id is None:
                raise
            # The interaction's token has expired, but the bot may still edit its own public message.
            channel = interaction.client.get_partial_messageable(context.viewer.channel_id)
            notice = Reply("Discord's time for this reply ran out. The result is in /gallery mine.")
            await notice.replace(channel.get_partial_message(work.message_id))

    @control("stop")
    async def stop(self, interaction: discord.Interaction, key: int) -> None:
        self._service.admission.stop(key, interaction.user.id)
        await interaction.response.defer()

    async def _watch(
        self, interaction: discord.Interaction, context: ViewContext, active: ActiveJob, *, quietly: bool
    ) -> None:
        """Show progress. Each edit waits for the last and shows the newest state, so slow edits never pile up."""
        admission, started = self._service.admission, time.perf_counter()
        due, shown = started + QUIET_SECONDS, None
        async for _ in active.job.steps():
            now = time.perf_counter()
            if now - started > DEADLINE_SECONDS:
                admission.stop(active.key, context.viewer.user_id, Finish.TIMEOUT)
            if quietly or now < due:
                continue
            place, generations = admission.place(active), active.job.generations
            state = place, sum(len(generation.tokens) for generation in generations)
            if state != shown:
                try:
                    await (await compose(progress_view, active.key, place, generations, context)).show(interaction)
                except NETWORK_ERRORS as error:
                    if _is_final(error):
                        admission.stop(active.key, context.viewer.user_id)
                        raise
            due, shown = time.perf_counter() + max(1, sum(admission.backlog) / _EDITS_A_SECOND), state


def progress_view(key: int, place: int | None, generations: Sequence[Generation], context: ViewContext) -> Reply:
    written = sum(len(generation.tokens) for generation in generations)
    wanted = sum(len(g.request.chosen) + g.request.max_new_tokens for g in generations)
    if place:
        text = f"Waiting: number {place:,} in the queue."
    elif written:
        room = captions.SHOWN_CHARS // len(generations)
        texts = [clip_start(visible(decode_masked(g, context.mask).whole), room) for g in generations]
        newest = "\n".join(code_block("\n".join(text.split("\n")[-8:])) for text in texts)
        text = f"{newest}\n-# Working: {written:,} of {wanted:,} tokens"
    else:
        text = "Reading the prompt…"
    return Reply(text).row(button("Stop", Delivery.stop.id(key), ButtonStyle.danger))


def _unsaved_view(generations: Sequence[Generation], context: ViewContext, reason: str) -> Reply:
    return add_texts(Reply(f"**Not saved.** {reason}"), generations, context.mask, can_attach=context.can_attach)


def _is_final(error: Exception) -> bool:
    """Whether no later edit can work either: the message or the token is gone, or the text is refused."""
    return isinstance(error, discord.HTTPException) and (error.status in (401, 403, 404) or is_blocked(error))

"""A job's life in Discord: admit, acknowledge, show progress, save, reply."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

import discord

from bot.errors import StorageError
from bot.service import Service, Ticket
from bot.types import Finish, Order, Request
from cogs.ui import cards
from cogs.ui.failures import EXPIRED, NETWORK_ERRORS, is_blocked
from cogs.ui.reply import Reply, compose
from cogs.ui.scene import Scene

QUIET_SECONDS = 1.5
"""A job that is done sooner shows no progress."""

DEADLINE_SECONDS = 14 * 60
"""An interaction can be edited for 15 minutes."""

_EDITS_A_SECOND = 4
"""Progress edits for all jobs together, so that a crowd's do not take the processor from its texts."""


@dataclass(frozen=True, slots=True)
class Working:
    ticket: Ticket
    message_id: int | None
    private: bool


@asynccontextmanager
async def working(
    service: Service,
    interaction: discord.Interaction,
    scene: Scene,
    requests: Sequence[Request],
    *,
    private: bool,
    in_place: bool = False,
) -> AsyncIterator[Working]:
    """Run a job while the member watches. The block awaits it; no progress edit lands after the block.

    Admission comes first, because a public "thinking" cannot become a private refusal. `in_place` finishes
    something already begun: there is no cooldown, and the pressed message stays until the result takes its place.
    """
    with service.desk.admit(interaction.id, scene.viewer, requests, cooldown=not in_place) as ticket:
        response = await interaction.response.defer(ephemeral=private, thinking=not in_place)
        assert response is not None
        message_id = scene.viewer.message_id if in_place else response.message_id
        watching = asyncio.create_task(_watch(service, interaction, scene, ticket, quietly=in_place))
        try:
            # Discord forces a user-installed app's reply to be private where the server says so.
            yield Working(ticket, message_id, private or response.is_ephemeral())
        finally:
            await watching


async def deliver(
    service: Service, interaction: discord.Interaction, scene: Scene, order: Order, *, in_place: bool = False
) -> None:
    """Make a run, save it, and only then show it as finished."""
    async with working(service, interaction, scene, order.requests, private=order.private, in_place=in_place) as work:
        generations = await work.ticket.result()
        try:
            run = await service.runs.save(
                replace(order, private=work.private), scene.viewer, work.message_id, generations
            )
        except StorageError as error:
            card = await compose(cards.unsaved, generations, scene, str(error))
        else:
            card = await compose(cards.result, run, scene)
    try:
        await card.show(interaction)
    except discord.HTTPException as error:
        if error.code not in EXPIRED or work.private or work.message_id is None:
            raise
        # The interaction's token is dead, but the bot may still edit its own public message.
        message = interaction.client.get_partial_messageable(scene.viewer.channel_id).get_partial_message(
            work.message_id
        )
        await Reply("Discord's time for this reply ran out. The result is in /gallery mine.").replace(message)


async def _watch(
    service: Service, interaction: discord.Interaction, scene: Scene, ticket: Ticket, quietly: bool
) -> None:
    """Edit one state at a time, each the newest, so that a slow edit drops the stale ones."""
    started = time.perf_counter()
    due, shown = started + QUIET_SECONDS, None
    async for _ in ticket.job.steps():
        now = time.perf_counter()
        if now - started > DEADLINE_SECONDS:
            service.desk.stop(ticket.key, scene.viewer.user_id, Finish.TIMEOUT)
        if quietly or now < due:
            continue
        place, generations = service.desk.place(ticket), ticket.job.generations
        state = place, sum(len(generation.tokens) for generation in generations)
        if state != shown:
            try:
                await (await compose(cards.progress, ticket.key, place, generations, scene)).show(interaction)
            except NETWORK_ERRORS as error:
                if _is_final(error):
                    service.desk.stop(ticket.key, scene.viewer.user_id)
                    raise
        due, shown = time.perf_counter() + max(1, sum(service.writer.engine.backlog) / _EDITS_A_SECOND), state


def _is_final(error: Exception) -> bool:
    """Whether no later edit can work either: the message or the token is gone, or the text is refused."""
    return isinstance(error, discord.HTTPException) and (error.status in (401, 403, 404) or is_blocked(error))

"""The one error handler, for commands, buttons, menus and forms."""

import asyncio
import logging
from typing import cast

import aiohttp
import discord
from discord import app_commands

from antilang.errors import UserError
from antilang.render.text import well_formed
from bot.errors import ErasedError, GoneError, SelfHarmError
from bot.safety.self_harm import mentions_self_harm
from bot.service import Service
from cogs.ui.context import ViewContext
from cogs.ui.markdown import code_block
from cogs.ui.reading import walk
from cogs.ui.reply import Reply, is_thinking, is_thinking_in_public
from cogs.ui.widgets import answers

log = logging.getLogger(__name__)

NETWORK_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError)

# Discord's error codes.
UNKNOWN_CHANNEL = 10003
UNKNOWN_MESSAGE = 10008
EXPIRED = (50027, 10015)
_BLOCKED = (200000, 240000)
_UNANSWERABLE = (10062, UNKNOWN_MESSAGE, 40060, *EXPIRED)

_ECHO_LIMIT = 1500
_SHORT = 60
"""Longer text is handed back after the refusal has gone out, because masking it has to wait its turn."""


async def report(service: Service, interaction: discord.Interaction, error: Exception) -> None:
    """Tell the member what went wrong, and hand back what they typed. That text is never shown in public."""
    if isinstance(error, app_commands.CommandInvokeError):
        error = error.original
    if isinstance(error, discord.HTTPException) and error.code in _UNANSWERABLE:
        log.info("Interaction %d can no longer be answered: %s", interaction.id, describe(error))
        return
    try:
        await _answer(service, interaction, error)
    except NETWORK_ERRORS as failure:
        log.warning("Interaction %d could not be told of its error: %s", interaction.id, describe(failure))


async def _answer(service: Service, interaction: discord.Interaction, error: Exception) -> None:
    if isinstance(error, GoneError) and error.deleted and _pressed_a_public_message(interaction):
        # The bot could not reach this message to delete it, but it may answer a press by editing it.
        await Reply("This was deleted.").show(interaction)
        return
    sentence, context = _explain(interaction, error), ViewContext.of(interaction, service)
    typed = "" if is_blocked(error) or isinstance(error, ErasedError | SelfHarmError) else _typed(interaction)
    send = Reply.show if is_thinking(interaction) else Reply.send_ephemeral
    if is_thinking_in_public(interaction) and (typed or isinstance(error, SelfHarmError)):
        send = Reply.send_instead_of_public
    if not typed:
        await send(Reply(sentence), interaction)
        return
    if len(typed) <= _SHORT:
        await send(await asyncio.to_thread(_with_text, sentence, typed, context), interaction)
        return
    if already_told := not interaction.response.is_done():
        await Reply(sentence).send_ephemeral(interaction)
        send = Reply.show
    # A refused member may be past their allowance, so each gets one of these at a time, and all share one turn.
    with service.admission.handing_back(interaction.user.id) as allowed:
        if allowed:
            await send(await service.worker.run("refusals", _with_text, sentence, typed, context), interaction)
        elif not already_told:
            await send(Reply(sentence), interaction)


def _pressed_a_public_message(interaction: discord.Interaction) -> bool:
    message = interaction.message
    if message is None or message.flags.ephemeral or interaction.response.is_done():
        return False
    pressed = cast("dict[str, str]", interaction.data).get("custom_id")
    return any(
        isinstance(part, discord.Button | discord.SelectMenu) and part.custom_id == pressed
        for part in walk(message.components)
    )


def is_blocked(error: Exception) -> bool:
    """Whether AutoMod or the link filter refused the text."""
    return isinstance(error, discord.HTTPException) and error.code in _BLOCKED


def describe(error: Exception) -> str:
    """Name a network error for the log. Its own message can hold a URL with a token, or quote a member."""
    if isinstance(error, discord.HTTPException):
        return f"HTTP {error.status}, code {error.code}"
    return type(error).__name__


def _explain(interaction: discord.Interaction, error: Exception) -> str:
    if isinstance(error, UserError | app_commands.CheckFailure):
        return str(error)
    if isinstance(error, app_commands.TransformerError):
        return "One of the options has a value that the bot cannot use."
    if isinstance(error, app_commands.CommandNotFound | app_commands.CommandSignatureMismatch):
        return "That command has changed. Restart Discord, and try again."
    if is_blocked(error):
        return "This server's AutoMod or Discord's link filter blocked the reply."
    if isinstance(error, NETWORK_ERRORS):
        log.warning("Discord refused the reply to interaction %d: %s", interaction.id, describe(error))
        return "Discord did not accept the reply. Try again; a finished result is in /gallery mine."
    log.error("Interaction %d failed", interaction.id, exc_info=error)
    return "Something went wrong on the bot's side, and it was logged. Please try again."


def _typed(interaction: discord.Interaction) -> str:
    if interaction.type is discord.InteractionType.application_command:
        return well_formed(interaction.namespace.prompt or interaction.namespace.text or "")
    return "\n".join(f"{name}: {value}" for name, value in answers(interaction).items() if value)


def _with_text(sentence: str, typed: str, context: ViewContext) -> Reply:
    if mentions_self_harm(typed):
        return Reply(str(SelfHarmError(typed=True)))
    reply, masked = Reply(sentence), context.mask(typed)
    if len(block := code_block(masked)) <= _ECHO_LIMIT:
        return reply.text("-# What you typed:", block)
    return reply.file("what-you-typed.txt", masked.encode()) if context.can_attach else reply

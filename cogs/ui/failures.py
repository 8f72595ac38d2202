"""The one error handler, for commands, buttons, menus and forms."""

import logging

import aiohttp
import discord
from discord import app_commands

from antilang.errors import UserError
from antilang.generator import well_formed
from bot.errors import ErasedError
from cogs.ui.context import ViewContext
from cogs.ui.markdown import code_block
from cogs.ui.reply import Reply, compose, is_thinking
from cogs.ui.widgets import answers

log = logging.getLogger(__name__)

NETWORK_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError)

# Discord's error codes.
UNKNOWN_CHANNEL = 10003
EXPIRED = (50027, 10015)
_BLOCKED = (200000, 240000)
_UNANSWERABLE = (10062, 10008, 40060, *EXPIRED)

_ECHO_LIMIT = 1500
_MASKED_AT_ONCE = 60
"""Longer text is masked off the event loop, after the refusal has gone out."""


async def report(interaction: discord.Interaction, context: ViewContext, error: Exception) -> None:
    """Tell the member what went wrong and hand back their text, privately unless "thinking" must be replaced."""
    if isinstance(error, app_commands.CommandInvokeError):
        error = error.original
    if isinstance(error, discord.HTTPException) and error.code in _UNANSWERABLE:
        log.info("Interaction %d can no longer be answered: %s", interaction.id, describe(error))
        return
    sentence, send = _explain(interaction, error), Reply.show if is_thinking(interaction) else Reply.send_ephemeral
    typed = "" if is_blocked(error) or isinstance(error, ErasedError) else _typed(interaction)
    try:
        if len(typed) <= _MASKED_AT_ONCE:
            await send(_with_text(sentence, typed, context), interaction)
            return
        if not interaction.response.is_done():
            await Reply(sentence).send_ephemeral(interaction)
            send = Reply.show
        await send(await compose(_with_text, sentence, typed, context), interaction)
    except NETWORK_ERRORS as failure:
        log.warning("Interaction %d could not be told of its error: %s", interaction.id, describe(failure))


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
    reply, masked = Reply(sentence), context.mask(typed)
    if len(block := code_block(masked)) <= _ECHO_LIMIT:
        return reply.text("-# What you typed:", block) if typed else reply
    return reply.file("what-you-typed.txt", masked.encode()) if context.can_attach else reply

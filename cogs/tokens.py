"""`/token`: what one token is. The answer is always private."""

import asyncio
import re
from typing import Any

import discord
from discord import app_commands
from discord.app_commands import Choice, Range

from antilang.analysis.tokens import TokenProfile, find_token, profile, repeat_test, search_vocabulary
from antilang.errors import UserError
from antilang.generation import Request
from antilang.model_info import ModelInfo
from antilang.render.decoding import decode_pieces, lone_label
from antilang.render.odds import count
from antilang.render.text import clip, decode, token_label, well_formed
from antilang.render.token_profile import facts, verdict
from bot.safety.masking import Mask
from cogs.ui import options
from cogs.ui.cog import Cog
from cogs.ui.context import ViewContext
from cogs.ui.controls import control
from cogs.ui.markdown import code_span, quoted, small
from cogs.ui.options import ModelName, offers_models, unquote
from cogs.ui.reply import Reply, think_privately
from cogs.ui.widgets import choice, menu

_BY_ID = re.compile(r"id:(\d{1,9})")
"""The value of a suggestion. Not every token can be typed: Discord trims spaces, and some are stray bytes."""

_MOST_OPTIONS = 25


class TokenCog(Cog):
    """Looks a token up by its text, by its id, or from a menu."""

    @app_commands.command()
    @app_commands.describe(
        text="A word or a piece of one. Pick a suggestion to search the vocabulary", model=options.MODEL
    )
    @offers_models
    async def token(
        self, interaction: discord.Interaction, text: Range[str, 1, 100], model: ModelName | None = None
    ) -> None:
        """Find out what a token is: a glitch, a fragment or an ordinary one."""
        context, text = self.context(interaction), well_formed(unquote(text))
        chosen = self.service.models.choose(context.viewer, model)
        token_id = int(by_id[1]) if (by_id := _BY_ID.fullmatch(text)) else find_token(chosen, text)
        if token_id is not None:
            await show_token(self, interaction, chosen, token_id)
            return
        request = self.service.models.scoring(context.viewer, text, chosen.name)
        repeat_test(chosen, request.chosen[0])  # It refuses a model that has nothing to look up.
        await think_privately(interaction)
        await self.show_view(interaction, _split_view, request, context)

    @token.autocomplete("text")
    async def suggest(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        context = self.context(interaction)
        try:
            model = self.service.models.choose(context.viewer, interaction.namespace.model)
        except UserError:
            return []
        # Not on the worker: suggestions cannot be deferred, so they cannot wait for a turn.
        return await asyncio.to_thread(_suggestions, model, well_formed(typed), context.mask)

    @control("token")
    async def pick(self, interaction: discord.Interaction, model: str) -> None:
        chosen = self.service.models.choose(self.context(interaction).viewer, model)
        await show_token(self, interaction, chosen, choice(interaction))


async def show_token(cog: Cog, interaction: discord.Interaction, model: ModelInfo, token_id: int) -> None:
    """Run the repeat test, and answer with the token's profile."""
    context, service = cog.context(interaction), cog.service
    request = service.models.checked(repeat_test(model, token_id))
    async with cog.delivery.working(interaction, context, [request], private=True) as (active, answer):
        (repeated,) = await active.result(whole=True)
    neighbours = await service.models.neighbours(context.viewer, request.model, token_id)
    await answer.send_view(lambda: token_profile_view(profile(repeated, neighbours), context))


def token_profile_view(found: TokenProfile, context: ViewContext) -> Reply:
    model, mask, text = found.model, context.mask, decode(found.piece)
    headline, explanation = verdict(found)
    reply = Reply().text(f"### {code_span(lone_label(model, found.id, mask), 70)}", f"**{headline}** {explanation}")
    reply.text(*(f"- **{heading}:** {fact}" for heading, fact in facts(found, mask, quoted).items()))
    reply.text(small(f"Token {found.id} of {model.label} · a dot marks a space"))
    related = [*found.contained_in, *found.neighbours] if mask(text) == text else []
    return reply.row(_token_menu("Look up one of these", model, {i: lone_label(model, i, mask) for i in related}))


def _split_view(request: Request, context: ViewContext) -> Reply:
    model = request.model
    decoded = decode_pieces(b"", request.scored_pieces, context.mask, fragments=True)
    labels = [
        token_label(part) if "*" in part else lone_label(model, i, context.mask)
        for i, part in zip(request.chosen, decoded.tokens, strict=True)
    ]
    shown = " ".join(code_span(label, 30) for label in labels[:_MOST_OPTIONS])
    more = " …" if len(labels) > _MOST_OPTIONS else ""
    reply = Reply().text(f"{model.title} reads that as {count(len(labels), 'token')}:", shown + more)
    return reply.row(_token_menu("Pick one to look up", model, dict(zip(request.chosen, labels, strict=True))))


def _token_menu(placeholder: str, model: ModelInfo, labels: dict[int, str]) -> discord.ui.Select[Any] | None:
    choices = [(i, clip(label, 50), None) for i, label in labels.items()][:_MOST_OPTIONS]
    return menu(placeholder, TokenCog.pick.id(model.label), choices) if choices else None


def _suggestions(model: ModelInfo, typed: str, mask: Mask) -> list[Choice[str]]:
    """Search the vocabulary. Before anything is typed, suggest tokens that look under-trained."""
    if typed.strip():
        ids = search_vocabulary(model, typed, _MOST_OPTIONS)
    else:
        wordy = (i for i in range(len(model.undertrained)) if model.pieces[i].strip().isalpha())
        ids = sorted(wordy, key=model.undertrained.__getitem__)[:_MOST_OPTIONS]
    return [Choice(name=clip(lone_label(model, i, mask), 100), value=f"id:{i}") for i in ids]

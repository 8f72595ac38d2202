"""`/score` and the message menu `Score this`. Scored text is not stored, unless it is reported."""

import math
import re

import discord
from discord import app_commands

from antilang.generation import Generation
from antilang.render import wording
from antilang.render.decoding import decode_masked
from antilang.render.heatmap import PAGE, heat_map
from antilang.render.odds import count, odds
from cogs.moderation import add_public_footer
from cogs.ui import captions, options
from cogs.ui.cog import App, Cog
from cogs.ui.context import ViewContext
from cogs.ui.markdown import code_block, code_span, excerpt, small
from cogs.ui.options import ModelName, Text, offers_models, unquote
from cogs.ui.reply import Reply, compose

_MOST_IMAGES = 10


class ScoreCog(Cog):
    """The odds of a text that a member gives."""

    def __init__(self, app: App) -> None:
        super().__init__(app)
        self.menus = [app_commands.ContextMenu(name="Score this", callback=self.score_message)]

    @app_commands.command()
    @app_commands.describe(text="Any text", model=options.MODEL, private=options.PRIVATE)
    @offers_models
    async def score(
        self, interaction: discord.Interaction, text: Text, model: ModelName | None = None, private: bool = False
    ) -> None:
        """See how likely the model finds each token of a text."""
        await self._score(interaction, unquote(text), model, private=private)

    async def score_message(self, interaction: discord.Interaction, message: discord.Message) -> None:
        text = _text_of(message)
        if message.author == interaction.client.user and (block := re.search("```\n(.*?)\n```", text, re.DOTALL)):
            text = block[1]  # A result's text, and not the words around it.
        await self._score(interaction, text, None, private=True)

    async def _score(self, interaction: discord.Interaction, text: str, model: str | None, *, private: bool) -> None:
        context = self.context(interaction)
        request = self.service.models.scoring(context.viewer, text, model)
        async with self.delivery.working(interaction, context, [request], private=private) as (active, answer):
            (generation,) = await active.result(whole=True)
            await answer.screen([generation])
            active.require_wanted()
            await answer.register()
        await answer.send(await compose(score_view, generation, context, public=not answer.private))


def _text_of(message: discord.Message) -> str:
    """Return what a message says, wherever it keeps that: content, a forward, an embed or a text component."""
    texts = [message.content, *(snapshot.content for snapshot in message.message_snapshots)]
    texts += [embed.description or "" for embed in message.embeds]
    texts += [item.content for item in message.components if isinstance(item, discord.TextDisplay)]
    return next(filter(None, texts), "")


def score_view(generation: Generation, context: ViewContext, *, public: bool) -> Reply:
    surprise, logprob = wording.most_surprising(generation, context.mask)
    reply, length = Reply(), len(generation.tokens)
    reply.text(
        code_block(excerpt(decode_masked(generation, context.mask), captions.SHOWN_CHARS)[0]),
        captions.typical(generation),
        f"Most surprising: {code_span(surprise, 40)}, **{odds(logprob)}**",
        *map(small, wording.backoff_notes(token.backoff for token in generation.tokens)),
    )
    if context.can_attach:
        size = max(PAGE, math.ceil(length / _MOST_IMAGES))
        reply.pictures(*(heat_map([generation], context.mask, start, size) for start in range(0, length, size)))
    reply.text(small(f"{count(length, 'token')} · {generation.model.label} · not stored"))
    return add_public_footer(reply, context) if public else reply

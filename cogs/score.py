"""`/score` and the message menu `Score this`. Scored text is not stored, unless it is reported."""

import math
import re
from collections.abc import Sequence

import discord
from discord import app_commands

from antilang.generation import Generation
from antilang.render import wording
from antilang.render.canvas import Picture
from antilang.render.decoding import decode_masked
from antilang.render.heatmap import PAGE, heat_map
from antilang.render.odds import count, odds
from cogs.moderation import add_public_footer
from cogs.ui import captions, options
from cogs.ui.cog import App, Cog
from cogs.ui.context import ViewContext
from cogs.ui.markdown import code_block, code_span, excerpt, small
from cogs.ui.mentions import with_names
from cogs.ui.options import ModelName, Text, offers_models
from cogs.ui.reading import code_blocks, texts_in
from cogs.ui.reply import Reply

_MOST_IMAGES = 10

_RESULT = re.compile(r"```\n((?:(?!```).)*)\n```\n(?:[^\n]* gave a typical token here|Typical token:)", re.DOTALL)
"""A result's text, known by the line under it, since a forward does not say who wrote it."""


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
        await self._score(interaction, text, model, private=private)

    async def score_message(self, interaction: discord.Interaction, message: discord.Message) -> None:
        text = text_to_score(message, own=message.author == self.client.user)
        await self._score(interaction, await with_names(interaction, text, message.mentions), None, private=True)

    async def _score(self, interaction: discord.Interaction, text: str, model: str | None, *, private: bool) -> None:
        context = self.context(interaction)
        request = self.service.models.scoring(context.viewer, text, model)
        async with self.delivery.working(interaction, context, [request], private=private) as (active, answer):
            (generation,) = await active.result(whole=True)
            await answer.screen([generation])
            active.require_wanted()
            await answer.register()
        run, group = self.service.worker.run, context.viewer.group
        size = max(PAGE, math.ceil(len(generation.tokens) / _MOST_IMAGES))
        starts = range(0, len(generation.tokens) if context.can_attach else 0, size)
        # One image a turn: ten at once would hold everyone else up.
        pictures = [await run(group, heat_map, [generation], context.mask, start, size) for start in starts]
        await answer.send_view(score_view, generation, pictures, context, public=not answer.private)


def text_to_score(message: discord.Message, *, own: bool) -> str:
    """Return a message's visible text, forwards included. Of one of the bot's results, take the text alone."""
    texts: list[str | None] = []
    sources: list[discord.Message | discord.MessageSnapshot] = [message, *message.message_snapshots]
    for source in sources:
        texts.append(source.content)
        for embed in source.embeds:
            texts += [embed.title, embed.description, *(part for f in embed.fields for part in (f.name, f.value))]
        texts += texts_in(source.components)
    text = "\n".join(filter(None, texts))
    return "\n\n".join(_RESULT.findall(text) or (code_blocks(text)[:1] if own else ())) or text


def score_view(generation: Generation, pictures: Sequence[Picture], context: ViewContext, *, public: bool) -> Reply:
    surprise, logprob = wording.most_surprising(generation, context.mask)
    reply, length = Reply(), len(generation.tokens)
    reply.text(
        code_block(excerpt(decode_masked(generation, context.mask), captions.SHOWN_CHARS)[0]),
        captions.typical(generation),
        f"Most surprising: {code_span(surprise, 40)}, **{odds(logprob)}**",
        *map(small, wording.backoff_notes(token.backoff for token in generation.tokens)),
    )
    if pictures:
        reply.pictures(*pictures)
    reply.text(small(f"{count(length, 'token')} · {generation.model.label} · not stored"))
    return add_public_footer(reply, context.viewer, context.mask) if public else reply

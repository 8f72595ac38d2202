"""`/score` and the message menu `Score this`. Scored text is never stored."""

import math
import re

import discord
from discord import app_commands

from bot.render import captions
from bot.render.heatmap import PAGE, heat_map
from bot.render.odds import count
from bot.service import Service
from bot.types import Generation
from cogs.ui import cog
from cogs.ui.cog import Cog, ModelName, Text, offers_models, unquote
from cogs.ui.delivery import working
from cogs.ui.reply import Reply, compose
from cogs.ui.scene import Scene

_MOST_IMAGES = 10


class Score(Cog):
    def __init__(self, service: Service) -> None:
        super().__init__(service)
        self.menus = [app_commands.ContextMenu(name="Score this", callback=self.score_message)]

    @app_commands.command()
    @app_commands.describe(text="Any text", model=cog.MODEL, private=cog.PRIVATE)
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
        scene = self.scene(interaction)
        request = self.service.writer.scoring(self.service.desk.model(scene.viewer, model), text)
        async with working(self.service, interaction, scene, [request], private=private) as work:
            (generation,) = await work.ticket.result(whole=True)
        await (await compose(card, generation, scene)).show(interaction)


def _text_of(message: discord.Message) -> str:
    """Return what a message says, wherever it keeps that: content, a forward, an embed or a text component."""
    texts = [message.content, *(snapshot.content for snapshot in message.message_snapshots)]
    texts += [embed.description or "" for embed in message.embeds]
    texts += [item.content for item in message.components if isinstance(item, discord.TextDisplay)]
    return next(filter(None, texts), "")


def card(generation: Generation, scene: Scene) -> Reply:
    reply, length = Reply(captions.score(generation, scene.mask)), len(generation.tokens)
    if scene.can_attach:
        size = max(PAGE, math.ceil(length / _MOST_IMAGES))
        reply.pictures(*(heat_map([generation], scene.mask, start, size) for start in range(0, length, size)))
    return reply.text(f"-# {count(length, 'token')} · {generation.model.label} · not stored")

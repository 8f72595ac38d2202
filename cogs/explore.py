"""`/explore`: be the sampler.

Each control carries the revision that it was drawn for, so the second of a double click moves nothing.
"""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

import discord
from discord import app_commands

from bot.errors import UserError
from bot.render.distribution import sampler_of
from bot.service import Service
from bot.types import Exploration, Normal
from cogs.ui import board, cog
from cogs.ui.actions import Action, answers, choice, field, handles, show_form
from cogs.ui.cog import Cog, ModelName, Temperature, Text, TopK, TopP, offers_models, unquote
from cogs.ui.delivery import deliver, working
from cogs.ui.reply import compose
from cogs.ui.scene import Scene


async def begin(
    service: Service,
    interaction: discord.Interaction,
    prompt: str,
    sampler: Normal,
    model: str | None,
    *,
    private: bool,
) -> None:
    scene = Scene.of(interaction, service)
    request = service.explorer.opening(scene.viewer, prompt, sampler, model)
    async with working(service, interaction, scene, [request], private=private) as work:
        state, outlook = await service.explorer.begin(work.ticket, private=work.private)
    await (await compose(board.board, state, outlook, scene)).show(interaction)


class Explore(Cog):
    @app_commands.command()
    @app_commands.describe(
        prompt=cog.PROMPT,
        temperature=cog.TEMPERATURE,
        top_k=cog.TOP_K,
        top_p=cog.TOP_P,
        model=cog.MODEL,
        private=cog.PRIVATE,
    )
    @offers_models
    async def explore(
        self,
        interaction: discord.Interaction,
        prompt: Text,
        temperature: Temperature = 1.0,
        top_k: TopK = 0,
        top_p: TopP = 1.0,
        model: ModelName | None = None,
        private: bool = False,
    ) -> None:
        """See the odds of every next token, and pick them yourself."""
        await begin(
            self.service, interaction, unquote(prompt), Normal(temperature, top_k, top_p), model, private=private
        )

    @handles(Action.EXPLORE_LIKELY, Action.EXPLORE_UNLIKELY)
    async def pick(self, interaction: discord.Interaction, exploration_id: int, revision: int) -> None:
        async def move(state: Exploration) -> Exploration:
            return self.service.explorer.picked(state, choice(interaction))

        await self._step(interaction, exploration_id, revision, move)

    @handles(Action.EXPLORE_DRAW)
    async def draw(self, interaction: discord.Interaction, exploration_id: int, revision: int) -> None:
        move = partial(self.service.explorer.drawn, interaction.id, self.scene(interaction).viewer)
        await self._step(interaction, exploration_id, revision, move)

    @handles(Action.EXPLORE_UNDO)
    async def undo(self, interaction: discord.Interaction, exploration_id: int, revision: int) -> None:
        async def move(state: Exploration) -> Exploration:
            return self.service.explorer.undone(state)

        await self._step(interaction, exploration_id, revision, move)

    @handles(Action.EXPLORE_FLIP)
    async def flip(self, interaction: discord.Interaction, exploration_id: int, revision: int) -> None:
        async def move(state: Exploration) -> Exploration:
            return replace(state, flipped=not state.flipped)

        await self._step(interaction, exploration_id, revision, move)

    @handles(Action.EXPLORE_ASK)
    async def ask_settings(self, interaction: discord.Interaction, exploration_id: int) -> None:
        state = await self.service.explorer.get(self.scene(interaction).viewer, exploration_id)
        sampler = sampler_of(state)
        await show_form(
            interaction,
            "Change the sampler",
            Action.EXPLORE_SET.id(state.id),
            field("temperature", "Temperature", cog.TEMPERATURE, 12, f"{sampler.temperature:g}"),
            field("top_k", "Top-k", cog.TOP_K, 12, str(sampler.top_k)),
            field("top_p", "Top-p", cog.TOP_P, 12, f"{sampler.top_p:g}"),
        )

    @handles(Action.EXPLORE_SET)
    async def change_settings(self, interaction: discord.Interaction, exploration_id: int) -> None:
        sampler = _sampler(answers(interaction))

        async def move(state: Exploration) -> Exploration:
            return replace(state, request=replace(state.request, sampler=sampler))

        await self._step(interaction, exploration_id, None, move)

    @handles(Action.EXPLORE_FINISH)
    async def finish(self, interaction: discord.Interaction, exploration_id: int, write_on: int) -> None:
        scene, explorer = self.scene(interaction), self.service.explorer
        async with explorer.turn(scene.viewer, exploration_id) as state:
            if state is None:
                await interaction.response.defer()
                return
            order = explorer.ending(scene.viewer, state, write_on=bool(write_on))
            await deliver(self.service, interaction, scene, order, in_place=True)
            await explorer.close(state)

    async def _step(
        self,
        interaction: discord.Interaction,
        exploration_id: int,
        revision: int | None,
        move: Callable[[Exploration], Awaitable[Exploration]],
    ) -> None:
        """Make a move and redraw. A control from an older revision only redraws, which mends a lost edit."""
        scene, explorer = self.scene(interaction), self.service.explorer
        await interaction.response.defer()
        async with explorer.turn(scene.viewer, exploration_id) as state:
            if state is not None:
                moved = await move(state) if revision in (None, state.revision) else state
                moved, outlook = await explorer.move(interaction.id, scene.viewer, state, moved)
                await (await compose(board.board, moved, outlook, scene)).show(interaction)


def _sampler(typed: dict[str, str]) -> Normal:
    """Read the form as people fill it in: with a decimal comma, or empty for off."""

    def decimal(name: str, example: str) -> float:
        try:
            return float(typed[name].strip().replace(",", ".") or 1)
        except ValueError:
            raise UserError(f"{name} must be a number, such as {example}. Your text is unchanged.") from None

    top_k = typed["top_k"].strip() or "0"
    if not re.fullmatch(r"\d+|\d{1,3}(,\d{3})+", top_k):
        raise UserError("top_k must be a whole number, such as 40. Your text is unchanged.")
    return Normal(decimal("temperature", "0.7"), int(top_k.replace(",", "")), decimal("top_p", "0.9"))

"""`/explore`: be the sampler.

Each control carries the revision that it was drawn for, so the second of a double click moves nothing.
"""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

import discord
from discord import ButtonStyle, app_commands

from antilang.distribution import Candidate, Distribution
from antilang.errors import UserError
from antilang.render import wording
from antilang.render.decoding import lone_label
from antilang.render.odds import count, odds, percent
from antilang.render.text import clip, clip_start, visible
from antilang.samplers import Normal
from bot.domain.explorations import Exploration
from bot.service.explorer import resume_key
from cogs.explore import chart
from cogs.moderation import add_public_footer
from cogs.ui import options
from cogs.ui.answer import Answer
from cogs.ui.cog import Cog
from cogs.ui.context import ViewContext
from cogs.ui.controls import control
from cogs.ui.markdown import code_block, small
from cogs.ui.options import ModelName, Temperature, Text, TopK, TopP, offers_models
from cogs.ui.reply import Reply
from cogs.ui.widgets import answers, button, choice, field, menu, show_form


async def begin(
    cog: Cog,
    interaction: discord.Interaction,
    prompt: str,
    sampler: Normal,
    model: str | None,
    *,
    private: bool,
) -> None:
    """Open a new exploration, as the answer to an interaction."""
    context, service = cog.context(interaction), cog.service
    request = service.explorer.first_request(context.viewer, prompt, sampler, model)
    key = resume_key(context.viewer)
    async with cog.delivery.working(interaction, context, [request], private=private, resume_key=key) as (
        active,
        answer,
    ):
        await answer.screen(await active.result(whole=True))
        state, distribution = await service.explorer.begin(active, private=answer.private)
        await answer.register(state.id)
    await _show(answer, state, distribution)


async def _show(answer: Answer, state: Exploration, distribution: Distribution) -> None:
    if answer.private and not state.private:
        state = await answer.service.explorer.make_private(state)
    await answer.send(
        await answer.service.worker.run(answer.context.viewer.group, explore_view, state, distribution, answer.context)
    )


class ExploreCog(Cog):
    """`/explore` and the controls of its message."""

    @app_commands.command()
    @app_commands.describe(
        prompt=options.PROMPT,
        temperature=options.TEMPERATURE,
        top_k=options.TOP_K,
        top_p=options.TOP_P,
        model=options.MODEL,
        private=options.PRIVATE,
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
        await begin(self, interaction, prompt, Normal(temperature, top_k, top_p), model, private=private)

    @control("explore_likely")
    async def pick_likely(self, interaction: discord.Interaction, exploration_id: int, revision: int) -> None:
        await self._pick(interaction, exploration_id, revision)

    @control("explore_unlikely")
    async def pick_unlikely(self, interaction: discord.Interaction, exploration_id: int, revision: int) -> None:
        await self._pick(interaction, exploration_id, revision)

    @control("explore_draw")
    async def draw(self, interaction: discord.Interaction, exploration_id: int, revision: int) -> None:
        move = partial(self.service.explorer.drawn, interaction.id, self.context(interaction).viewer)
        await self._step(interaction, exploration_id, revision, move)

    @control("explore_undo")
    async def undo(self, interaction: discord.Interaction, exploration_id: int, revision: int) -> None:
        async def move(state: Exploration) -> Exploration:
            return self.service.explorer.undone(state)

        await self._step(interaction, exploration_id, revision, move)

    @control("explore_flip")
    async def flip(self, interaction: discord.Interaction, exploration_id: int, revision: int) -> None:
        async def move(state: Exploration) -> Exploration:
            return replace(state, flipped=not state.flipped)

        await self._step(interaction, exploration_id, revision, move)

    @control("explore_ask")
    async def ask_settings(self, interaction: discord.Interaction, exploration_id: int) -> None:
        state = await self.service.explorer.get(self.context(interaction).viewer, exploration_id)
        sampler = state.sampler
        await show_form(
            interaction,
            "Change the sampler",
            ExploreCog.change_settings.id(state.id),
            field("temperature", "Temperature", options.TEMPERATURE, 12, f"{sampler.temperature:g}"),
            field("top_k", "Top-k", options.TOP_K, 12, str(sampler.top_k)),
            field("top_p", "Top-p", options.TOP_P, 12, f"{sampler.top_p:g}"),
        )

    @control("explore_set")
    async def change_settings(self, interaction: discord.Interaction, exploration_id: int) -> None:
        sampler = _sampler(answers(interaction))

        async def move(state: Exploration) -> Exploration:
            return replace(state, request=replace(state.request, sampler=sampler))

        await self._step(interaction, exploration_id, None, move)

    @control("explore_finish")
    async def finish(self, interaction: discord.Interaction, exploration_id: int, write_on: bool) -> None:
        context, explorer = self.context(interaction), self.service.explorer
        async with explorer.turn(context.viewer, exploration_id) as state:
            if state is None:
                await interaction.response.defer()
                return
            run_request = explorer.final_request(context.viewer, state, write_on=write_on)
            await self.delivery.deliver(interaction, context, run_request, in_place=True)
            await explorer.close(state)

    async def _pick(self, interaction: discord.Interaction, exploration_id: int, revision: int) -> None:
        async def move(state: Exploration) -> Exploration:
            return self.service.explorer.picked(state, choice(interaction))

        await self._step(interaction, exploration_id, revision, move)

    async def _step(
        self,
        interaction: discord.Interaction,
        exploration_id: int,
        revision: int | None,
        move: Callable[[Exploration], Awaitable[Exploration]],
    ) -> None:
        """Make a move and redraw. A control from an older revision only redraws, in case the last edit was lost."""
        context, explorer = self.context(interaction), self.service.explorer
        await interaction.response.defer()
        async with explorer.turn(context.viewer, exploration_id) as state:
            if state is not None:
                answer = Answer.in_place(self.service, interaction, context, private=state.private)
                await answer.register(state.id)
                moved = await move(state) if revision in (None, state.revision) else state
                moved, distribution = await explorer.move(interaction.id, context.viewer, state, moved)
                await answer.screen([moved.as_generation])
                await _show(answer, moved, distribution)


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


def explore_view(state: Exploration, distribution: Distribution, context: ViewContext) -> Reply:
    mask, model, now = context.mask, state.request.model, (state.id, state.revision)
    reply = Reply(code_block(clip_start(visible(chart.text_so_far(state, mask).whole), 400)))
    if context.can_attach:
        reply.pictures(chart.draw(state, distribution, mask))
    logit = "the logarithm of the count (×)" if model.counts_words else "the model's score"
    reply.text(
        chart.arithmetic(state, distribution, mask),
        f"-# logit: {logit}, less the best · prob: e^x over the sum, before any cut",
        f"-# {model.label} · {chart.summary(state, distribution)}",
        *map(small, wording.backoff_notes([distribution.backoff])),
    )

    def option(candidate: Candidate) -> tuple[int, str, str]:
        fate = "cut" if candidate.chance is None else f"{percent(candidate.chance)} in the draw"
        seen = f"seen {count(candidate.count, 'time')}" if candidate.count else odds(candidate.logprob)
        return candidate.id, clip(lone_label(model, candidate.id, mask), 50), f"{seen} · {fate}"

    picked = bool(state.request.chosen)
    likeliest, unlikeliest = map(option, distribution.likeliest), map(option, distribution.unlikeliest)
    reply.row(menu("Pick from the likeliest", ExploreCog.pick_likely.id(*now), likeliest))
    reply.row(menu("Pick from the least likely", ExploreCog.pick_unlikely.id(*now), unlikeliest))
    reply.row(
        button("Draw", ExploreCog.draw.id(*now), ButtonStyle.primary),
        button("Undo", ExploreCog.undo.id(*now), enabled=picked),
        button("Settings", ExploreCog.ask_settings.id(state.id)),
    )
    reply.row(
        button("Flip", ExploreCog.flip.id(*now)),
        button("Write on", ExploreCog.finish.id(state.id, True)),
        button("Finish", ExploreCog.finish.id(state.id, False), ButtonStyle.success, enabled=picked),
    )
    return reply if state.private else add_public_footer(reply, context)

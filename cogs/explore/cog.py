"""`/explore`: be the sampler.

Each control carries the revision that it was drawn for, so the second of a double click moves nothing. Pressed by
another member, a control works on a private copy of theirs.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import discord
from discord import ButtonStyle, app_commands

from antilang.distribution import NextToken
from antilang.errors import UserError
from antilang.render import wording
from antilang.render.decoding import lone_label
from antilang.render.odds import percent
from antilang.render.text import clip, clip_start, visible
from antilang.samplers import Normal
from bot.domain.explorations import WRITE_ON_TOKENS, Exploration
from bot.service.admission import resume_key
from bot.service.publicity import KeptPrivate
from cogs.explore.panels import DRAWS, Panel, Panels
from cogs.moderation import add_public_footer
from cogs.ui import options
from cogs.ui.answer import Answer
from cogs.ui.cog import Cog
from cogs.ui.context import ViewContext
from cogs.ui.controls import control
from cogs.ui.markdown import code_block, code_span, small
from cogs.ui.options import ModelName, Temperature, Text, TopK, TopP, offers_models
from cogs.ui.reply import Reply, think_privately
from cogs.ui.widgets import Button, answers, button, choice, field, menu, show_form


@dataclass(frozen=True, slots=True)
class Drawn:
    """The token that the sampler just picked, and its chance."""

    token_id: int
    chance: float


_Move = Callable[[Exploration], Exploration]


async def begin(
    cog: Cog, interaction: discord.Interaction, prompt: str, sampler: Normal, model: str | None, *, private: bool
) -> None:
    """Open a new exploration, as the answer to an interaction."""
    context, service = cog.context(interaction), cog.service
    request = service.models.lookahead(context.viewer, prompt, sampler, model)
    working = cog.delivery.working(
        interaction, context, [request], private=private, resume_key=resume_key(context.viewer)
    )
    async with working as (active, answer):
        await answer.screen(await active.result(whole=True))
        active.require_wanted()
        state = await service.explorer.begin(context.viewer, request, private=answer.private)
        await answer.register(state.id)
    await _show(answer, state, active.job.next_token())


async def _show(
    answer: Answer, state: Exploration, prediction: NextToken, panel: Panel = Panel.CHANCES, drawn: Drawn | None = None
) -> None:
    if answer.private and not state.private:
        state = await answer.service.explorer.make_private(state)
    await answer.send_view(explore_view, state, prediction, answer.context, panel, drawn)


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
        await self._step(interaction, exploration_id, revision, self._picking(interaction))

    @control("explore_unlikely")
    async def pick_unlikely(self, interaction: discord.Interaction, exploration_id: int, revision: int) -> None:
        await self._step(interaction, exploration_id, revision, self._picking(interaction))

    @control("explore_draw")
    async def draw(self, interaction: discord.Interaction, exploration_id: int, revision: int) -> None:
        await self._step(interaction, exploration_id, revision, draw=True)

    @control("explore_undo")
    async def undo(self, interaction: discord.Interaction, exploration_id: int, revision: int) -> None:
        await self._step(
            interaction, exploration_id, revision, lambda state: state.with_picks(state.request.chosen[:-1])
        )

    @control("explore_flip")
    async def flip(self, interaction: discord.Interaction, exploration_id: int, revision: int) -> None:
        await self._step(interaction, exploration_id, revision, lambda state: replace(state, flipped=not state.flipped))

    @control("explore_heat")
    async def change_heat(
        self, interaction: discord.Interaction, exploration_id: int, revision: int, hotter: bool
    ) -> None:
        def move(state: Exploration) -> Exploration:
            temperature = state.next_temperature(hotter=hotter)
            return state if temperature is None else state.with_sampler(replace(state.sampler, temperature=temperature))

        await self._step(interaction, exploration_id, revision, move)

    @control("explore_panel")
    async def show_panel(self, interaction: discord.Interaction, exploration_id: int, panel: Panel) -> None:
        await self._step(interaction, exploration_id, None, panel=panel)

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
        await self._step(interaction, exploration_id, None, lambda state: state.with_sampler(sampler))

    @control("explore_finish")
    async def finish(self, interaction: discord.Interaction, exploration_id: int, write_on: bool) -> None:
        context, explorer = self.context(interaction), self.service.explorer
        if (await explorer.get(context.viewer, exploration_id)).owner_id != context.viewer.user_id:
            await self._step(interaction, exploration_id, None)
            return
        async with explorer.turn(context.viewer, exploration_id) as state:
            if state is None:
                await interaction.response.defer()
                return
            run_request = explorer.final_request(context.viewer, state, write_on=write_on)
            await self.delivery.deliver(interaction, context, run_request, in_place=True)
            await explorer.close(state)

    def _picking(self, interaction: discord.Interaction) -> _Move:
        return lambda state: self.service.explorer.picked(state, choice(interaction))

    async def _step(
        self,
        interaction: discord.Interaction,
        exploration_id: int,
        revision: int | None,
        move: _Move = lambda state: state,
        *,
        draw: bool = False,
        panel: Panel = Panel.CHANCES,
    ) -> None:
        """Make a move and redraw. A control from an older revision only redraws, in case the last edit was lost."""
        context, explorer = self.context(interaction), self.service.explorer
        shown = await explorer.get(context.viewer, exploration_id)
        if shown.owner_id == context.viewer.user_id:
            await interaction.response.defer()
            answer = Answer.in_place(self.service, interaction, context, private=shown.private)
        else:
            await think_privately(interaction)
            shown = await explorer.copy(context.viewer, shown)
            answer = Answer(self.service, interaction, context, None, KeptPrivate.OWN_COPY)
        async with explorer.turn(context.viewer, shown.id) as state:
            if state is None:
                return
            await answer.register(state.id)
            moved, drawn = state, None
            if revision in (None, state.revision):
                drawn = Drawn(*await explorer.draw(interaction.id, context.viewer, state)) if draw else None
                moved = explorer.picked(state, drawn.token_id) if drawn else move(state)
            moved, prediction = await explorer.move(interaction.id, context.viewer, state, moved)
            await answer.screen([moved.as_generation])
            await _show(answer, moved, prediction, panel, drawn)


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


def explore_view(
    state: Exploration,
    prediction: NextToken,
    context: ViewContext,
    panel: Panel = Panel.CHANCES,
    drawn: Drawn | None = None,
) -> Reply:
    model, panels = state.request.model, Panels(state, prediction, context)
    reply = Reply(code_block(clip_start(visible(panels.text), 400)))
    if drawn:
        label = code_span(lone_label(model, drawn.token_id, context.mask), 40)
        reply.text(f"Drew {label}, which had a **{percent(drawn.chance)}** chance.")
    panels.add(reply, panel)
    reply.text(small(f"{model.label} · a dot marks a space"), *map(small, wording.backoff_notes([prediction.backoff])))
    if panel is Panel.CHANCES:
        _add_moves(reply, state, panels)
    else:
        reply.row(
            button("◀ Back to the chart", ExploreCog.show_panel.id(state.id, Panel.CHANCES)),
            button(f"Another {DRAWS}", ExploreCog.show_panel.id(state.id, panel)) if panel is Panel.TALLY else None,
        )
    return reply if state.private else add_public_footer(reply, context.viewer, context.mask)


def _add_moves(reply: Reply, state: Exploration, panels: Panels) -> None:
    now, picked = (state.id, state.revision), bool(state.request.chosen)

    def showing(label: str, panel: Panel) -> Button:
        return button(label, ExploreCog.show_panel.id(state.id, panel))

    def heat(label: str, hotter: bool) -> Button:
        possible = state.next_temperature(hotter=hotter) is not None
        return button(label, ExploreCog.change_heat.id(*now, hotter), enabled=possible)

    choices = [
        (c.id, clip(panels.label(c), 50), "cut from the draw" if c.chance is None else f"{percent(c.chance)} chance")
        for c in panels.distribution.candidates
    ]
    pick = ExploreCog.pick_unlikely if state.flipped else ExploreCog.pick_likely
    reply.row(menu("Pick the next token yourself", pick.id(*now), choices))
    reply.row(
        button("Draw a token", ExploreCog.draw.id(*now), ButtonStyle.primary),
        button("Undo", ExploreCog.undo.id(*now), enabled=picked),
        button("Likeliest" if state.flipped else "Least likely", ExploreCog.flip.id(*now)),
    )
    if not state.flipped:
        settings = button("Settings", ExploreCog.ask_settings.id(state.id))
        reply.row(heat("Cooler", False), heat("Hotter", True), settings)
    reply.row(
        showing(f"Draw {DRAWS} times", Panel.TALLY),
        showing("Show the maths", Panel.ARITHMETIC),
        None if state.flipped else showing("Compare temperatures", Panel.TEMPERATURES),
    )
    reply.row(
        button(f"Add {WRITE_ON_TOKENS} and finish", ExploreCog.finish.id(state.id, True)),
        button("Finish", ExploreCog.finish.id(state.id, False), ButtonStyle.success, enabled=picked),
    )

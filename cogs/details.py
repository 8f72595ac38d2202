"""Details, and what it leads to: Continue, Branch, Analyse, Save and Delete.

The panels are private, so their controls carry `origin_message_id`: the public message where the member saw the run.
"""

import discord
from discord import ButtonStyle

from antilang.analysis import analyse
from antilang.generation import heading
from antilang.render import analysis, export, wording
from antilang.render.decoding import decode_masked, lone_label, token_labels
from antilang.render.heatmap import heat_map
from antilang.render.odds import fraction, odds, percent, short_odds
from antilang.render.text import clip, clip_start, one_line
from bot.domain.moderation import Subject
from bot.domain.runs import Run
from bot.service.access import can_remove
from cogs.moderation import ModerationCog
from cogs.tokens import show_token
from cogs.ui import captions
from cogs.ui.cog import Cog
from cogs.ui.confirmation import confirmation
from cogs.ui.context import ViewContext
from cogs.ui.controls import control
from cogs.ui.markdown import code_block, code_span, excerpt, quoted, small, table
from cogs.ui.reply import Reply, think_privately
from cogs.ui.widgets import button, choice, menu

_PAGE = 25
"""Tokens on a page: the most options that a menu can have."""

_TEXT_LIMIT = 1400
_TOKEN_KEY = "-# · marks a space, ‹A9› a stray byte"
_TABLE_KEY = f"""\
-# chance: 1/84M is 1 in 84 million
-# top pick: what the model expected most (✓ if it was taken)
{_TOKEN_KEY}"""


class DetailsCog(Cog):
    """The private panels behind Details."""

    @control("details")
    async def details(self, interaction: discord.Interaction, run_id: int) -> None:
        context, run = await self.open_run(interaction, run_id)
        await think_privately(interaction)
        await self.show_view(interaction, details_view, run, context)

    @control("details_overview")
    async def overview(
        self, interaction: discord.Interaction, run_id: int, origin_message_id: int, position: int
    ) -> None:
        context, run = await self._reopen(interaction, run_id, origin_message_id)
        await self.show_view(interaction, details_view, run, context, position)

    @control("about_token")
    async def about_token(
        self, interaction: discord.Interaction, run_id: int, origin_message_id: int, position: int, index: int
    ) -> None:
        _, run = await self.open_run(interaction, run_id, origin_message_id)
        generation = run.generations[position]
        await show_token(self, interaction, generation.model, generation.ids[index])

    @control("details_page")
    async def turn_page(
        self, interaction: discord.Interaction, run_id: int, origin_message_id: int, position: int, start: int
    ) -> None:
        context, run = await self._reopen(interaction, run_id, origin_message_id)
        await self.show_view(interaction, tokens_view, run, context, position, start)

    @control("inspect")
    async def inspect(
        self, interaction: discord.Interaction, run_id: int, origin_message_id: int, position: int
    ) -> None:
        context, run = await self._reopen(interaction, run_id, origin_message_id)
        await self.show_view(interaction, token_view, run, context, position, choice(interaction))

    @control("pick_branch")
    async def pick(
        self, interaction: discord.Interaction, run_id: int, origin_message_id: int, position: int, index: int
    ) -> None:
        context, run = await self._reopen(interaction, run_id, origin_message_id)
        await self.show_view(interaction, token_view, run, context, position, index, choice(interaction))

    @control("analyse")
    async def analyse(
        self, interaction: discord.Interaction, run_id: int, origin_message_id: int, position: int, _start: int = 0
    ) -> None:
        context, run = await self._reopen(interaction, run_id, origin_message_id)
        await self.show_view(interaction, analysis_view, run, context, position)

    @control("continue")
    async def go_on(self, interaction: discord.Interaction, run_id: int, origin_message_id: int, position: int) -> None:
        context, run = await self.open_run(interaction, run_id, origin_message_id)
        await self.delivery.deliver(interaction, context, self.service.runs.continuation(context.viewer, run, position))

    @control("branch")
    async def branch(
        self,
        interaction: discord.Interaction,
        run_id: int,
        origin_message_id: int,
        position: int,
        index: int,
        token_id: int,
        inverted: bool,
    ) -> None:
        context, run = await self.open_run(interaction, run_id, origin_message_id)
        run_request = self.service.runs.branch(context.viewer, run, position, index, token_id, inverted=inverted)
        await self.delivery.deliver(interaction, context, run_request)

    @control("save")
    async def save(self, interaction: discord.Interaction, run_id: int, origin_message_id: int) -> None:
        context, run = await self.open_run(interaction, run_id, origin_message_id)
        context.require_files()
        await think_privately(interaction)
        await self.show_view(interaction, _files_view, run, context)

    @control("ask_delete")
    async def ask_delete(self, interaction: discord.Interaction, run_id: int) -> None:
        await self.open_run(interaction, run_id)
        question = f"Delete #{run_id}, with its share, stars and posts? This cannot be undone."
        await confirmation(question, "Delete", DetailsCog.delete.id(run_id)).show(interaction)

    @control("delete")
    async def delete(self, interaction: discord.Interaction, run_id: int) -> None:
        await interaction.response.defer()
        left = await self.publisher.take_down(await self.service.runs.delete(self.context(interaction).viewer, run_id))
        await Reply(f"#{run_id} is deleted from the bot's records.{left}" if left else f"#{run_id} is deleted.").show(
            interaction
        )

    async def _reopen(
        self, interaction: discord.Interaction, run_id: int, origin_message_id: int
    ) -> tuple[ViewContext, Run]:
        """Open the run for a panel that will take the place of the pressed one."""
        await interaction.response.defer()
        return await self.open_run(interaction, run_id, origin_message_id)


def _files_view(run: Run, context: ViewContext) -> Reply:
    record = export.to_json(export.result(run.generations, context.mask))
    return (
        Reply(f"#{run.id} as text, and as JSON with every token's odds.")
        .file("output.txt", export.output_text(run.generations, context.mask))
        .file(f"antilang-{run.id}.json", record.encode())
    )


def details_view(run: Run, context: ViewContext, position: int = 0) -> Reply:
    """Show the whole text of the generation at `position`, and what can be done with it."""
    generation, mask, here = run.generations[position], context.mask, (run.id, context.origin_message_id)
    request = generation.request
    text, cut = excerpt(decode_masked(generation, mask), _TEXT_LIMIT, lines=40)
    reply = Reply().text(
        f"### #{run.id} · {heading(generation, run.generations)}", code_block(text), captions.typical(generation)
    )
    if cut and context.can_attach:
        reply.file("output.txt", export.output_text([generation], mask))
    if generation.tokens and context.can_attach:
        reply.pictures(heat_map([generation], mask))
    author = captions.member(run.author_id, run.author_name, mask, linked=True)
    reply.text(small(f"{wording.method(request)} · {request.model.label} · seed `{request.seed}` · by {author}"))

    reply.row(
        button("Continue", DetailsCog.go_on.id(*here, position), ButtonStyle.primary),
        button("Tokens", DetailsCog.turn_page.id(*here, position, 0), enabled=bool(generation.tokens)),
        button("Analyse", DetailsCog.analyse.id(*here, position)),
    )
    if run.author_id == context.viewer.user_id:
        last = button("Delete", DetailsCog.ask_delete.id(run.id), ButtonStyle.danger)
    elif can_remove(Subject.of(run), context.viewer):
        last = button("Remove", ModerationCog.ask_remove.id(*here), ButtonStyle.danger)
    else:
        last = None
    reply.row(button("Save", DetailsCog.save.id(*here)), button("Report", ModerationCog.ask_reason.id(*here)), last)
    others = (
        button(f"{heading(other, run.generations)} ▶", DetailsCog.overview.id(*here, index))
        for index, other in enumerate(run.generations)
        if index != position
    )
    return reply.row(*others)


def tokens_view(run: Run, context: ViewContext, position: int, start: int) -> Reply:
    """List the tokens from `start`."""
    generation, mask, here = run.generations[position], context.mask, (run.id, context.origin_message_id, position)
    if not generation.tokens:
        return details_view(run, context, position)

    def span(first: int) -> str:
        return f"Tokens {first + 1}–{min(first + _PAGE, len(generation.tokens))}"

    reply = Reply(f"### #{run.id} · {span(start)}")
    if context.can_attach:
        reply.pictures(heat_map([generation], mask, start, _PAGE))
    labels = list(enumerate(token_labels(generation, decode_masked(generation, mask))))[start : start + _PAGE]
    rows = [("#", "token", "chance", "│top pick")]
    for index, label in labels:
        token = generation.tokens[index]
        expected = "✓" if token.rank == 1 else lone_label(generation.model, token.likeliest[0].id, mask)
        rows.append((str(index + 1), label, fraction(token.logprob), f"│{clip(expected, 8)}"))
    reply.text(table(rows, "><><"), _TABLE_KEY)
    options = [(i, clip(f"{i + 1}. {label}", 50), odds(generation.tokens[i].logprob)) for i, label in labels]
    reply.row(menu("Look at a token, or branch", DetailsCog.inspect.id(*here), options))
    earlier, later = start - _PAGE, start + _PAGE
    return reply.row(
        button(f"◀ {span(earlier)}", DetailsCog.turn_page.id(*here, earlier)) if start else None,
        button(f"{span(later)} ▶", DetailsCog.turn_page.id(*here, later)) if later < len(generation.tokens) else None,
        button("Back to Details", DetailsCog.overview.id(*here)),
    )


def token_view(run: Run, context: ViewContext, position: int, index: int, picked: int | None = None) -> Reply:
    """Show one token among its alternatives. Once one is picked, offer to go on from it."""
    generation, mask, here = run.generations[position], context.mask, (run.id, context.origin_message_id, position)
    decoded, subject = decode_masked(generation, mask), generation.tokens[index]
    before = clip_start(one_line(decoded.prompt + "".join(decoded.tokens[:index])), 120)
    drawn = (
        "It was chosen, not drawn."
        if subject.chance is None
        else f"Its chance in the draw was {percent(subject.chance)}."
    )
    reply = Reply().text(
        f"### #{run.id} · token {index + 1}",
        code_block(before + "▁"),
        f"Next came {code_span(token_labels(generation, decoded)[index], 70)}: **{odds(subject.logprob)}**.",
        f"Rank {subject.rank:,} from the top and {subject.rank_from_bottom:,} from the bottom. {drawn}",
    )
    options: dict[int, tuple[int, str, str]] = {}
    for name, others in (("Likeliest", subject.likeliest), ("Least likely", subject.unlikeliest)):
        labels = {other: lone_label(generation.model, other.id, mask) for other in others}
        reply.text(f"**{name}**", table([(labels[o], f"1 in {short_odds(o.logprob)}") for o in others], "<>"))
        for other, label in labels.items():
            options.setdefault(other.id, (other.id, clip(label, 50), f"{name} · {odds(other.logprob)}"))
    reply.text(_TOKEN_KEY).row(
        menu("Branch: pick another token", DetailsCog.pick.id(*here, index), options.values(), picked)
    )
    if picked is not None:
        reply.row(
            button("Go on normally", DetailsCog.branch.id(*here, index, picked, False), ButtonStyle.primary),
            button("Go on inverted", DetailsCog.branch.id(*here, index, picked, True), ButtonStyle.primary),
        )
    return reply.row(
        button("◀ Back", DetailsCog.turn_page.id(*here, index - index % _PAGE)),
        None
        if generation.model.counts_words
        else button("What is this token?", DetailsCog.about_token.id(*here, index)),
    )


def analysis_view(run: Run, context: ViewContext, position: int) -> Reply:
    generation = run.generations[position]
    reply = Reply(f"### #{run.id} · What did it dig up?")
    if found := analyse(generation):
        if sources := analysis.main_sources(found):
            reply.text(f"**Main sources:** {sources}.")
        if context.can_attach and found.unlabelled is not None:
            reply.pictures(analysis.chart(found))
        lines = analysis.lines(generation, found, context.mask, quoted)
        reply.text(*(f"- **{line.heading}:** {line.examples}" for line in lines), small(analysis.closing_note(found)))
    else:
        reply.text(analysis.NOTHING)
    return reply.row(button("◀ Back", DetailsCog.overview.id(run.id, context.origin_message_id, position)))

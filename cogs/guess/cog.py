"""`/guess`: a game for a whole channel."""

import asyncio
import math
import random
from contextlib import suppress
from dataclasses import replace

import discord
from discord import ButtonStyle, app_commands

from antilang.errors import UserError
from antilang.generation import Alternative
from antilang.render.odds import count, fraction, percent
from antilang.render.text import clip_start, decode, one_line
from antilang.samplers import Normal
from bot.domain.games import QUESTIONS, Game
from bot.safety.masking import Mask
from bot.service.admission import resume_key
from cogs.guess.openings import OPENINGS
from cogs.moderation import add_public_footer
from cogs.ui import captions, options
from cogs.ui.answer import EXPLANATIONS
from cogs.ui.cog import App, Cog
from cogs.ui.context import ViewContext
from cogs.ui.controls import control
from cogs.ui.failures import NETWORK_ERRORS
from cogs.ui.markdown import code_span, quoted, small, table
from cogs.ui.options import ModelName, Text, offers_models
from cogs.ui.reply import Reply
from cogs.ui.widgets import button

COALESCE_SECONDS = 2.0
"""Answers that come within this time share one edit of the count."""

_SHOWN_CHARS = 400
_NAMES_SHOWN = 15
_SCORES_SHOWN = 5


class GuessCog(Cog):
    """Starts a game, and takes its answers, Reveal and Next."""

    def __init__(self, app: App) -> None:
        super().__init__(app)
        self._counting: set[int] = set()

    @app_commands.command()
    @app_commands.describe(
        prompt="The text to go on from. Leave it out for a surprise",
        least_likely="Ask for the least likely word instead",
        model=options.MODEL,
    )
    @offers_models
    async def guess(
        self,
        interaction: discord.Interaction,
        prompt: Text = "",
        least_likely: bool = False,
        model: ModelName | None = None,
    ) -> None:
        """Play together: which word does the model expect next?"""
        context, games = self.context(interaction), self.service.games
        viewer = context.viewer
        # Each option starts with a space, so the text must not end in one.
        request = self.service.models.lookahead(viewer, prompt.rstrip() or random.choice(OPENINGS), Normal(), model)
        working = self.delivery.working(interaction, context, [request], private=False, resume_key=resume_key(viewer))
        async with working as (active, answer):
            await active.result(whole=True)
            prediction = active.job.next_token()
            game = await games.first_question(
                viewer, request, prediction, context.mask, _now(interaction), least_likely=least_likely
            )
            await answer.screen([], *game.readings)
            active.require_wanted()
            await answer.register()
            game = await games.begin(viewer, game, answer.message_id)
        await answer.send(await self._view(game, context))

    @control("guess_vote")
    async def vote(self, interaction: discord.Interaction, game_id: int, question: int, option: int) -> None:
        await interaction.response.defer()
        context = self.context(interaction)
        game = await self.service.games.vote(context.viewer, game_id, question, option)
        verdict = await self.service.worker.run(context.viewer.group, _verdict_view, game, option, context.mask)
        await verdict.send_ephemeral(interaction)
        if game_id not in self._counting:
            self._counting.add(game_id)
            self.publisher.in_background(self._recount_soon(interaction, context, game_id))

    @control("guess_reveal")
    async def reveal(self, interaction: discord.Interaction, game_id: int, question: int) -> None:
        await interaction.response.defer()
        context, games = self.context(interaction), self.service.games
        async with games.lock(game_id):
            game = await games.get(context.viewer, game_id)
            if game.question == question and not game.revealed:
                games.require_control(context.viewer, game, _now(interaction))
                await games.save(replace(game, revealed=True, moved_at=_now(interaction)))
            await self._redraw(interaction, context, game_id)

    @control("guess_next")
    async def next_question(self, interaction: discord.Interaction, game_id: int, question: int) -> None:
        await interaction.response.defer()
        context, games = self.context(interaction), self.service.games
        async with games.lock(game_id):
            game = await games.get(context.viewer, game_id)
            if game.question == question and game.revealed and not game.is_over:
                games.require_control(context.viewer, game, _now(interaction))
                game = await games.next_question(interaction.id, context.viewer, game, context.mask, _now(interaction))
                if game.message_id and (reason := await self.service.publicity.check(context.viewer, game.readings)):
                    raise UserError(f"The next question is not shown: {EXPLANATIONS[reason]}")
                await games.save(game)
            await self._redraw(interaction, context, game_id)

    async def _recount_soon(self, interaction: discord.Interaction, context: ViewContext, game_id: int) -> None:
        """Edit through a voter's interaction, which works even where the bot cannot view the channel."""
        await asyncio.sleep(COALESCE_SECONDS)
        async with self.service.games.lock(game_id):
            self._counting.discard(game_id)
            with suppress(UserError, *NETWORK_ERRORS):  # The next answer or Reveal shows the count.
                await self._redraw(interaction, context, game_id)

    async def _redraw(self, interaction: discord.Interaction, context: ViewContext, game_id: int) -> None:
        await (await self._view(await self.service.games.get(context.viewer, game_id), context)).show(interaction)

    async def _view(self, game: Game, context: ViewContext) -> Reply:
        owner = await self.service.runs.public_message(context.viewer, game.message_id) if game.message_id else None

        def lay_out() -> Reply:
            reply = game_view(game, context.mask)
            return add_public_footer(reply, owner, context.mask) if owner else reply

        return await self.service.worker.run(context.viewer.group, lay_out)


def game_view(game: Game, mask: Mask) -> Reply:
    wanted = "least likely" if game.least_likely else "likeliest"
    text = clip_start(one_line(mask(decode(game.request.prompt.raw))), _SHOWN_CHARS)
    reply = Reply().text(
        f"### Guess the next word · {game.question} of {QUESTIONS}", code_span(f"{text} …", _SHOWN_CHARS + 2)
    )
    if game.revealed:
        return _add_outcome(reply, game, mask)
    words = enumerate(_words(game, mask))
    reply.text(f"Which of these does {game.request.model.label} find **{wanted}**?")
    reply.row(*(button(word, GuessCog.vote.id(game.id, game.question, i), ButtonStyle.primary) for i, word in words))
    reply.text(small(f"{count(len(game.current_votes), 'answer')} so far. Anyone can answer once."))
    return reply.row(button("Reveal", GuessCog.reveal.id(game.id, game.question)))


def _add_outcome(reply: Reply, game: Game, mask: Mask) -> Reply:
    words, votes = _words(game, mask), game.current_votes
    order = sorted(range(len(words)), key=lambda i: -game.options[i].logprob)
    rows = [(words[i], _chance(game.options[i]), str(sum(vote.option == i for vote in votes))) for i in order]
    names = {vote.user_id: captions.member(vote.user_id, vote.name, mask) for vote in game.votes if vote.correct}
    right = [names[vote.user_id] for vote in votes if vote.correct]
    more = f" and {len(right) - _NAMES_SHOWN:,} more" if len(right) > _NAMES_SHOWN else ""
    scores = ", ".join(f"{names[user_id]} {points}" for user_id, points in game.scores.most_common(_SCORES_SHOWN))
    reply.text(
        f"The {'least likely' if game.least_likely else 'likeliest'} was {quoted(words[game.answer])}.",
        table([("word", "model", "votes"), *rows], "<>>"),
        f"**Right:** {', '.join(right[:_NAMES_SHOWN]) or 'nobody'}{more}",
        scores and f"**{'Final score' if game.is_over else 'Score'}:** {scores}",
    )
    if game.is_over:
        return reply.text("That was the last question. Start another round with /guess.")
    return reply.row(button("Next", GuessCog.next_question.id(game.id, game.question), ButtonStyle.primary))


def _verdict_view(game: Game, option: int, mask: Mask) -> Reply:
    words = _words(game, mask)

    def given(index: int) -> str:
        return f"{quoted(words[index])} **{_chance(game.options[index])}**"

    title = game.request.model.title
    if option == game.answer:
        return Reply(f"✅ **Right!** {title} gave {given(option)}.")
    return Reply(f"❌ **Not this time.** {title} gave {given(option)}, and {given(game.answer)}.")


def _words(game: Game, mask: Mask) -> list[str]:
    return [mask(decode(game.request.model.pieces[option.id])).strip() for option in game.options]


def _chance(option: Alternative) -> str:
    share = math.exp(option.logprob)
    if 0 < share < 0.001:
        return f"{100 * share:.1g}%" if share >= 1e-6 else fraction(option.logprob)
    return percent(share)


def _now(interaction: discord.Interaction) -> int:
    return int(interaction.created_at.timestamp())

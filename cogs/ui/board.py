"""The message of an `/explore`."""

from discord import ButtonStyle

from bot.render import captions, distribution
from bot.render.odds import count, odds, percent
from bot.render.spelling import lone_label
from bot.render.text import clip, clip_start, code_block, visible
from bot.types import Candidate, Distribution, Exploration
from cogs.ui.actions import Action, button, menu
from cogs.ui.reply import Reply
from cogs.ui.scene import Scene


def board(state: Exploration, outlook: Distribution, scene: Scene) -> Reply:
    mask, model, now = scene.mask, state.request.model, (state.id, state.revision)
    reply = Reply(code_block(clip_start(visible(distribution.text_so_far(state, mask).text), 400)))
    if scene.can_attach:
        reply.pictures(distribution.chart(state, outlook, mask))
    logit = "the logarithm of the count (×)" if model.counts_words else "the model's score"
    reply.text(
        distribution.arithmetic(state, outlook, mask),
        f"-# logit: {logit}, less the best · prob: e^x over the sum, before any cut",
        f"-# {model.label} · {distribution.summary(state, outlook)}",
        *captions.backoff_notes([outlook.backoff]),
    )

    def option(candidate: Candidate) -> tuple[int, str, str]:
        fate = "cut" if candidate.chance is None else f"{percent(candidate.chance)} in the draw"
        seen = f"seen {count(candidate.count, 'time')}" if candidate.count else odds(candidate.logprob)
        return candidate.id, clip(lone_label(model, candidate.id, mask), 50), f"{seen} · {fate}"

    picked = bool(state.request.chosen)
    return (
        reply.row(menu("Pick from the likeliest", Action.EXPLORE_LIKELY.id(*now), map(option, outlook.likeliest)))
        .row(menu("Pick from the least likely", Action.EXPLORE_UNLIKELY.id(*now), map(option, outlook.unlikeliest)))
        .row(
            button("Draw", Action.EXPLORE_DRAW.id(*now), ButtonStyle.primary),
            button("Undo", Action.EXPLORE_UNDO.id(*now), enabled=picked),
            button("Settings", Action.EXPLORE_ASK.id(state.id)),
        )
        .row(
            button("Flip", Action.EXPLORE_FLIP.id(*now)),
            button("Write on", Action.EXPLORE_FINISH.id(state.id, True)),
            button("Finish", Action.EXPLORE_FINISH.id(state.id, False), ButtonStyle.success, enabled=picked),
        )
    )

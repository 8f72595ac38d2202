"""The private panels behind Details: a page of tokens, one token's alternatives, and the analysis."""

from discord import ButtonStyle

from bot.analysis import analyse
from bot.render import analysis, captions
from bot.render.export import output_text
from bot.render.heatmap import heat_map, sampler_name
from bot.render.odds import odds, percent, short_odds
from bot.render.spelling import lone_label, spell, token_labels
from bot.render.text import clip, clip_start, code_block, code_span, one_line, table
from bot.service.access import can_remove
from bot.types import Run
from cogs.ui.actions import Action, button, menu
from cogs.ui.reply import Reply
from cogs.ui.scene import Scene

_PAGE = 25
"""A menu holds no more."""

_TEXT_LIMIT = 1400
_TABLE_KEY = "-# expected: the model's first choice (✓ if it was taken)\n-# · marks a space, ‹A9› a stray byte"


def details(run: Run, scene: Scene, position: int = 0, start: int = 0) -> Reply:
    """Show the tokens from `start` of the generation at `position`."""
    generation, mask, here = run.generations[position], scene.mask, (run.id, scene.via)
    request, spelled = generation.request, spell(generation, mask)
    text, cut = spelled.excerpt(_TEXT_LIMIT, lines=40)
    heading = f"### #{run.id} · {sampler_name(generation)}"
    reply = Reply().text(heading, code_block(text), captions.typical(generation))
    if cut and scene.can_attach:
        reply.file("output.txt", output_text([generation], mask))
    reply.text(f"-# {captions.method(request)} · {request.model.label} · seed `{request.seed}`")

    if generation.tokens:
        if scene.can_attach:
            reply.pictures(heat_map([generation], mask, start, _PAGE))
        reply.text(captions.token_table(generation, mask, start, _PAGE), _TABLE_KEY)
        labels = list(enumerate(token_labels(generation, spelled)))[start : start + _PAGE]
        options = [(i, clip(f"{i + 1}. {label}", 50), odds(generation.tokens[i].logprob)) for i, label in labels]
        reply.row(menu("Look at a token, or branch", Action.INSPECT.id(*here, position), options))

    pages = [(p, s) for p, g in enumerate(run.generations) for s in range(0, len(g.tokens) or 1, _PAGE)]
    number = pages.index((position, start))
    if len(pages) > 1:
        reply.row(
            *(
                button(_page_name(run, position, *pages[n]).join(arrows), Action.DETAILS_PAGE.id(*here, *pages[n]))
                for n, arrows in ((number - 1, ("◀ ", "")), (number + 1, ("", " ▶")))
                if 0 <= n < len(pages)
            )
        )
    reply.row(
        button("Continue", Action.CONTINUE.id(*here, position), ButtonStyle.primary),
        button("Analyse", Action.ANALYSE.id(*here, position, start)),
        button("Save", Action.SAVE.id(*here)),
    )
    if run.author_id == scene.viewer.user_id:
        last = button("Delete", Action.ASK_DELETE.id(run.id), ButtonStyle.danger)
    elif scene.has_gallery and can_remove(run, scene.viewer):
        last = button("Remove", Action.ASK_REMOVE.id(*here), ButtonStyle.danger)
    else:
        last = None
    return reply.row(button("Report", Action.ASK_REPORT.id(*here)), last)


def token(run: Run, scene: Scene, position: int, index: int, picked: int | None = None) -> Reply:
    """Show one token among its alternatives. Once one is picked, offer to go on from it."""
    generation, mask, here = run.generations[position], scene.mask, (run.id, scene.via, position)
    spelled, subject = spell(generation, mask), generation.tokens[index]
    before = clip_start(one_line(spelled.prompt + "".join(spelled.tokens[:index])), 120)
    drawn = (
        "It was chosen, not drawn."
        if subject.chance is None
        else f"Its chance in the draw was {percent(subject.chance)}."
    )
    reply = Reply().text(
        f"### #{run.id} · token {index + 1}",
        code_block(before + "▁"),
        f"Next came {code_span(token_labels(generation, spelled)[index], 70)}: **{odds(subject.logprob)}**.",
        f"Rank {subject.rank:,} from the top and {subject.rank_from_bottom:,} from the bottom. {drawn}",
    )
    options: dict[int, tuple[int, str, str]] = {}
    for name, others in (("Likeliest", subject.likeliest), ("Least likely", subject.unlikeliest)):
        labels = {other: lone_label(generation.model, other.id, mask) for other in others}
        reply.text(f"**{name}**", table([(labels[o], f"1 in {short_odds(o.logprob)}") for o in others], "<>"))
        for other, label in labels.items():
            options.setdefault(other.id, (other.id, clip(label, 50), f"{name} · {odds(other.logprob)}"))
    reply.row(menu("Branch: pick another token", Action.PICK_BRANCH.id(*here, index), options.values(), picked))
    if picked is not None:
        reply.row(
            button("Go on normally", Action.BRANCH.id(*here, index, picked, False), ButtonStyle.primary),
            button("Go on inverted", Action.BRANCH.id(*here, index, picked, True), ButtonStyle.primary),
        )
    return reply.row(button("◀ Back", Action.DETAILS_PAGE.id(*here, index - index % _PAGE)))


def sources(run: Run, scene: Scene, position: int, start: int) -> Reply:
    generation = run.generations[position]
    reply = Reply(f"### #{run.id} · What did it dig up?")
    if found := analyse(generation):
        if scene.can_attach:
            reply.pictures(analysis.chart(found))
        lines = [f"- **{line.heading}:** {line.examples}" for line in analysis.lines(generation, found, scene.mask)]
        reply.text(*lines, f"-# {analysis.CAVEAT}")
    else:
        reply.text(analysis.NOTHING)
    return reply.row(button("◀ Back", Action.DETAILS_PAGE.id(run.id, scene.via, position, start)))


def _page_name(run: Run, current: int, position: int, start: int) -> str:
    generation = run.generations[position]
    if position != current:
        return sampler_name(generation)
    return f"Tokens {start + 1}–{min(start + _PAGE, len(generation.tokens))}"

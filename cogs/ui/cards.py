"""The messages that show a result."""

from collections.abc import Sequence

from discord import ButtonStyle

from bot.render import captions
from bot.render.export import output_text
from bot.render.heatmap import heat_map
from bot.render.masking import Mask
from bot.render.text import code_block, code_span
from bot.types import Generation, Report, Run
from cogs.ui.actions import Action, Button, button
from cogs.ui.reply import Reply
from cogs.ui.scene import Scene

TITLE_LIMIT = 80


def progress(key: int, place: int | None, generations: Sequence[Generation], scene: Scene) -> Reply:
    written = sum(len(generation.tokens) for generation in generations)
    wanted = sum(len(g.request.chosen) + g.request.max_new_tokens for g in generations)
    if place:
        text = f"Waiting: number {place:,} in the queue."
    elif written:
        text = f"{captions.so_far(generations, scene.mask)}\n-# Working: {written:,} of {wanted:,} tokens"
    else:
        text = "Reading the prompt…"
    return Reply(text).row(button("Stop", Action.STOP.id(key), ButtonStyle.danger))


def result(run: Run, scene: Scene) -> Reply:
    again, details = _run_buttons(run)
    share = button("Share", Action.ASK_SHARE.id(run.id)) if scene.is_home_of(run) else None
    return _run(Reply(), run, scene.mask, scene.can_attach).row(again, share, details)


def unsaved(generations: Sequence[Generation], scene: Scene, reason: str) -> Reply:
    return _texts(Reply(f"**Not saved.** {reason}"), generations, scene.mask, scene.can_attach)


def find(run: Run, scene: Scene, *, at_random: bool = False) -> Reply:
    """Show a run as the gallery does, whether or not it is shared."""
    if run.share is None or not scene.is_home_of(run):
        return result(run, scene)
    own = run.author_id == scene.viewer.user_id
    return (
        _run(Reply(byline(run, scene.mask)), run, scene.mask, scene.can_attach)
        .row(
            button(f"⭐ {run.share.stars:,}", Action.STAR.id(run.id, at_random), enabled=not own),
            *_run_buttons(run),
            button("Withdraw", Action.WITHDRAW.id(run.id)) if own else None,
        )
        .row(button("Another", Action.RANDOM.id()) if at_random else None)
    )


def post(run: Run, post_id: int, mask: Mask) -> Reply:
    stars = run.share.stars if run.share else 0
    star = button(f"⭐ {stars:,}", Action.POST_STAR.id(run.id, post_id))
    return _run(Reply(byline(run, mask)), run, mask, can_attach=True).row(star, *_run_buttons(run))


def byline(run: Run, mask: Mask) -> str:
    return " · ".join(filter(None, [_title(run, mask), f"found by <@{run.author_id}>"]))


def add_report(
    reply: Reply,
    report: Report,
    run: Run,
    mask: Mask,
    *,
    age_restricted: bool,
    can_attach: bool = True,
    post_id: int = 0,
) -> Reply:
    """Show a reported run to moderators. Its text does not leave an age-restricted channel for another kind."""
    where = f"https://discord.com/channels/{run.guild_id}/{run.channel_id}/{run.message_id}"
    reply.text(
        f"**Report on #{run.id}** by <@{run.author_id}>" + ("" if run.private else f" · [message]({where})"),
        f"<@{report.reporter_id}> says: {code_span(mask(report.reason), 200)}",
    )
    if run.age_restricted and not age_restricted:
        reply.text("-# It was made in an age-restricted channel. Use /reports in one to read it.")
    else:
        reply.text(_title(run, mask), code_block(captions.glimpse(run, mask, 250)))
        if can_attach:
            reply.file(f"report-{report.id}.txt", output_text(run.generations, mask))
    return reply.row(
        button("Remove result", Action.UPHOLD.id(report.id, post_id), ButtonStyle.danger),
        button("Dismiss", Action.DISMISS.id(report.id, post_id)),
    )


def confirmation(question: str, label: str, custom_id: str, style: ButtonStyle = ButtonStyle.danger) -> Reply:
    return Reply(question).row(button(label, custom_id, style), button("Cancel", Action.CANCEL.id()))


def _title(run: Run, mask: Mask) -> str:
    return f"**{code_span(mask(run.share.title), TITLE_LIMIT)}**" if run.share and run.share.title else ""


def _run(reply: Reply, run: Run, mask: Mask, can_attach: bool) -> Reply:
    return _texts(reply, run.generations, mask, can_attach).text(captions.footer(run))


def _texts(reply: Reply, generations: Sequence[Generation], mask: Mask, can_attach: bool) -> Reply:
    body, cut = captions.body(generations, mask)
    reply.text(body)
    if can_attach and any(generation.tokens for generation in generations):
        reply.pictures(heat_map(generations, mask))
    if can_attach and cut:
        reply.file("output.txt", output_text(generations, mask))
    return reply


def _run_buttons(run: Run) -> tuple[Button, Button]:
    return button("Again", Action.AGAIN.id(run.id), ButtonStyle.primary), button("Details", Action.DETAILS.id(run.id))

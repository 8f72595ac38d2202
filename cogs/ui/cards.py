"""The part of a message that shows a text: the same under a command, in the gallery and in a post."""

from collections.abc import Sequence

from antilang.generation import Generation
from antilang.render.decoding import Masker
from antilang.render.export import output_text
from antilang.render.heatmap import heat_map
from bot.domain.runs import Run
from cogs.ui import captions
from cogs.ui.reply import Reply


def add_texts(reply: Reply, generations: Sequence[Generation], mask: Masker, *, can_attach: bool) -> Reply:
    """Add the texts with their odds and heat map, and as a file if they had to be cut."""
    body, cut = captions.body(generations, mask)
    reply.text(body)
    if can_attach and any(generation.tokens for generation in generations):
        reply.pictures(heat_map(generations, mask))
    if can_attach and cut:
        reply.file("output.txt", output_text(generations, mask))
    return reply


def add_run(reply: Reply, run: Run, mask: Masker, *, can_attach: bool) -> Reply:
    return add_texts(reply, run.generations, mask, can_attach=can_attach).text(captions.footer(run))

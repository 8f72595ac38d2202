"""The words around a result, in Discord's markdown."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from antilang.generation import Finish, Generation, heading
from antilang.render import analysis, wording
from antilang.render.decoding import Masker, decode_masked
from antilang.render.text import clip, one_line
from bot.domain.runs import MAX_TITLE_CHARS, Origin, Run
from cogs.ui.markdown import code_block, code_span, excerpt, quoted, small

SHOWN_CHARS = 500
_LONGEST_WORD = 30
_LONGEST_NAME = 32

_ENDINGS = {
    Finish.STOPPED: "Stopped early.",
    Finish.SHUTDOWN: "Cut short by a restart of the bot. Continue is in Details.",
    Finish.TIMEOUT: "Cut short by Discord's time limit for a reply. Continue is in Details.",
}
_ORIGINS = {
    Origin.OTHER_DEPTH: "same prompt as #{}",
    Origin.CONTINUE: "continues #{}",
    Origin.BRANCH: "branched from #{}",
    Origin.EXPLORE: "steered in /explore",
}


def body(generations: Sequence[Generation], mask: Masker) -> tuple[str, bool]:
    """Write the text and its typical odds, and say whether any text was cut."""
    parts, any_cut, compared = [], False, len(generations) > 1
    for generation in generations:
        text, cut = excerpt(decode_masked(generation, mask), SHOWN_CHARS * 2 // 3 if compared else SHOWN_CHARS)
        any_cut |= cut
        if compared:
            parts.append(f"**{heading(generation, generations)}**")
        parts += [code_block(text), typical(generation)]
        if generation.request.sampler.inverted and (fragments := analysis.dug_up(generation, mask, quoted)):
            parts.append(f"**Dug up:** {fragments}")
    parts += [f"**{note}**" for finish, note in _ENDINGS.items() if any(g.finish is finish for g in generations)]
    parts += map(small, wording.notes(generations))
    return "\n".join(parts), any_cut


def typical(generation: Generation) -> str:
    return wording.typical(generation, emphasis="**")


def footer(run: Run) -> str:
    requests = [generation.request for generation in run.generations]
    parts = [
        *dict.fromkeys([*map(wording.method, requests), *(request.model.label for request in requests)]),
        f"#{run.id}",
    ]
    if run.origin in _ORIGINS:
        parts.append(_ORIGINS[run.origin].format(run.parent_id))
    if not all(request.sampler.readable for request in requests):
        parts.append("fragments, not opinion")
    if any(request.sampler.readable for request in requests):
        parts.append("written by a machine, and may be untrue")
    return small(" · ".join(parts))


def glimpse(run: Run, mask: Masker, limit: int) -> str:
    """Give the start of a run's text on one line, for a list."""
    generation = run.generations[-1]
    # Masking is slow, so decode only what can show, and enough more to finish a word that the cut would halve.
    needed = bisect_left(list(accumulate(map(len, generation.pieces))), limit + _LONGEST_WORD) + 1
    decoded = decode_masked(replace(generation, tokens=generation.tokens[:needed]), mask)
    return clip(one_line(excerpt(decoded, limit)[0]), limit)


def title(run: Run, mask: Masker) -> str:
    """Give the title under which a run is shared, or nothing."""
    return f"**{code_span(mask(run.share.title), MAX_TITLE_CHARS)}**" if run.share and run.share.title else ""


def member(user_id: int, name: str, mask: Masker, *, linked: bool = False) -> str:
    """Name a member. A mention that pings nobody often shows as a number, so it only goes beside the name."""
    mention = f"<@{user_id}>"
    if not name:
        return mention
    shown = code_span(mask(name), _LONGEST_NAME)
    return f"{shown} ({mention})" if linked else shown


def asked_by(user_id: int, name: str, mask: Masker) -> str:
    return small(f"Asked for by {member(user_id, name, mask)}")

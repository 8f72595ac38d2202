"""The words around a result, in Discord's markdown."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from bot.render.heatmap import chips, sampler_name
from bot.render.masking import Mask
from bot.render.odds import odds, short_odds
from bot.render.spelling import lone_label, spell, token_labels
from bot.render.text import clip, clip_start, code_block, code_span, one_line, table, visible
from bot.types import Backoff, BottomK, Finish, Generation, Normal, Origin, Request, Run

_SHOWN = 500
_LONGEST_WORD = 30

_ENDINGS = {
    Finish.STOPPED: "Stopped early.",
    Finish.SHUTDOWN: "Cut short by a restart of the bot. Continue is in Details.",
    Finish.TIMEOUT: "Cut short by Discord's time limit for a reply. Continue is in Details.",
}
_ORIGINS = {Origin.CONTINUE: "continues #{}", Origin.BRANCH: "branched from #{}", Origin.EXPLORE: "steered in /explore"}
_BACKOFFS = {
    Backoff.LAST_WORD: "Where its story never has the last two words together, the toy model went by the last word.",
    Backoff.ALL_WORDS: "Where the last word is not in its story, the toy model went by how common all words are.",
}


def body(generations: Sequence[Generation], mask: Mask) -> tuple[str, bool]:
    """Write the text and its typical odds, and say whether any text was cut."""
    parts, any_cut = [], False
    for generation in generations:
        text, cut = spell(generation, mask).excerpt(_SHOWN if len(generations) == 1 else _SHOWN * 2 // 3)
        any_cut |= cut
        parts += [f"**{sampler_name(generation)}**"] * (len(generations) > 1) + [code_block(text), typical(generation)]
    parts += [f"**{note}**" for finish, note in _ENDINGS.items() if any(g.finish is finish for g in generations)]
    parts += backoff_notes(token.backoff for generation in generations for token in generation.tokens)
    return "\n".join(parts), any_cut


def so_far(generations: Sequence[Generation], mask: Mask) -> str:
    """Show the newest text of a job under way."""
    texts = [clip_start(visible(spell(g, mask).text), _SHOWN // len(generations)) for g in generations]
    return "\n".join(code_block("\n".join(text.split("\n")[-8:])) for text in texts)


def typical(generation: Generation) -> str:
    if generation.tokens:
        return f"Typical token: **{odds(generation.typical_logprob)}**"
    return "The model ended the text at once." if generation.finish is Finish.END_OF_TEXT else "Nothing written yet."


def backoff_notes(backoffs: Iterable[Backoff]) -> list[str]:
    return [f"-# {_BACKOFFS[backoff]}" for backoff in sorted(set(backoffs) - {Backoff.NONE})]


def knobs(sampler: Normal) -> str:
    """Name the settings that do something."""
    if sampler.temperature == 0:
        return "temperature 0 (greedy)"
    cuts = [f"top-k {sampler.top_k:,}"] * bool(sampler.top_k) + [f"top-p {sampler.top_p:g}"] * (sampler.top_p < 1)
    return ", ".join([f"temperature {sampler.temperature:g}", *cuts])


def method(request: Request) -> str:
    if isinstance(request.sampler, BottomK):
        if request.model.counts_words:
            return f"Picked from the {request.sampler.k:,} rarest words that its story allows"
        return f"Picked from the {request.sampler.k:,} least likely of {request.model.size:,}"
    return f"Sampled at {knobs(request.sampler)}" if request.max_new_tokens else "Picked one by one"


def footer(run: Run) -> str:
    requests = [generation.request for generation in run.generations]
    parts = [*map(method, requests), requests[0].model.label, f"#{run.id}"]
    if run.origin in _ORIGINS:
        parts.append(_ORIGINS[run.origin].format(run.parent_id))
    if any(isinstance(request.sampler, BottomK) for request in requests):
        parts.append("noise, not opinion")
    return "-# " + " · ".join(parts)


def glimpse(run: Run, mask: Mask, limit: int) -> str:
    """Give the start of a run's text on one line, for a list."""
    generation = run.generations[-1]
    # Masking is slow, so only spell what can show, and enough more to finish a word that the cut would halve.
    needed = bisect_left(list(accumulate(map(len, generation.pieces))), limit + _LONGEST_WORD) + 1
    spelled = spell(replace(generation, tokens=generation.tokens[:needed]), mask)
    return clip(one_line(spelled.excerpt(limit)[0]), limit)


def token_table(generation: Generation, mask: Mask, start: int, size: int) -> str:
    """List tokens with their odds and the model's first choice, narrow enough for a phone."""
    labels = token_labels(generation, spell(generation, mask))
    rows = [("#", "token", "1 in", "expected")]
    for index, token in enumerate(generation.tokens[start : start + size], start):
        expected = "✓" if token.rank == 1 else lone_label(generation.model, token.likeliest[0].id, mask)
        rows.append((str(index + 1), labels[index], short_odds(token.logprob), clip(expected, 8)))
    return table(rows, "><><")


def surprise(generation: Generation, mask: Mask) -> tuple[str, float]:
    """Return the text and log-probability of the least likely token, or of the character that it is part of."""
    worst = min(range(len(generation.tokens)), key=lambda index: generation.tokens[index].logprob)
    _, text, logprob = max(chip for chip in chips(generation, spell(generation, mask)) if chip[0] <= worst)
    return text, logprob


def score(generation: Generation, mask: Mask) -> str:
    text, logprob = surprise(generation, mask)
    lines = [code_block(spell(generation, mask).excerpt(_SHOWN)[0]), typical(generation)]
    lines.append(f"Most surprising: {code_span(text, 40)}, **{odds(logprob)}**")
    return "\n".join([*lines, *backoff_notes(token.backoff for token in generation.tokens)])

"""Turning typed text into requests that a model can run."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from antilang.engine import Model
from antilang.errors import UserError
from antilang.generation import MAX_SEED, Prompt, Request
from antilang.render.text import well_formed
from antilang.samplers import Sampler

_LONGEST_TOKEN = 1024
"""In characters. A text that cannot fit even in such tokens is refused before the time is spent on splitting it."""


def default_tokens(samplers: Sequence[Sampler]) -> int:
    """The two halves of a comparison share the default length."""
    return samplers[0].default_length // len(samplers)


def new_seed() -> int:
    """Pick a seed that is short enough to retype."""
    return secrets.randbelow(10**9)


def sampling(
    model: Model, prompt: str, samplers: Sequence[Sampler], max_new_tokens: int, seed: int | None
) -> tuple[Request, ...]:
    """Make a request for each sampler. They share the seed, so either half of a comparison replays alone."""
    info, seed = model.info, new_seed() if seed is None else seed
    if not 1 <= max_new_tokens < info.context_length:
        raise UserError(f"max_new_tokens must be between 1 and {info.context_length - 1:,}.")
    if not 0 <= seed <= MAX_SEED:
        raise UserError(f"The seed must be between 0 and {MAX_SEED}.")
    context = _prompt(model, prompt)
    return tuple(
        checked(Request(info, context, sampler.for_text(info, max_new_tokens), seed, max_new_tokens))
        for sampler in samplers
    )


def scoring(model: Model, text: str | Sequence[int], prompt: str = "") -> Request:
    """Make the request that annotates a given text, or given token ids."""
    info = model.info
    if isinstance(text, str):
        tokens = split(model, text, continuing=bool(prompt))
    elif all(0 <= token_id < info.size for token_id in text):
        tokens = [(token_id, info.pieces[token_id]) for token_id in text]
    else:
        raise UserError(f"{info.label}'s token ids run from 0 to {info.size - 1}.")
    if not tokens:
        raise UserError("There is no text to score.")
    ids, pieces = zip(*tokens, strict=True)
    return checked(Request(info, _prompt(model, prompt), chosen=ids, scored_pieces=pieces))


def from_start(request: Request) -> Request:
    """Put the start token before the prompt, as in training. A model's very first position predicts poorly."""
    prompt, start_id = request.prompt, request.model.start_id
    if start_id is None or prompt.ids[0] == start_id:
        return request
    return checked(replace(request, prompt=Prompt(prompt.raw, (start_id, *prompt.ids))))


def split(model: Model, text: str, *, continuing: bool = False) -> list[tuple[int, bytes]]:
    """Give each token's id and bytes."""
    info = model.info
    if len(text) > _LONGEST_TOKEN * info.context_length:
        raise UserError(f"This text has {len(text):,} characters. {info.label} holds {info.context_length:,} tokens.")
    return model.encode(well_formed(text), continuing=continuing)


def checked(request: Request) -> Request:
    """Return the request, unless its sampler or its length does not suit its model."""
    model, used = request.model, request.length - request.max_new_tokens
    request.sampler.check(model)
    if request.length <= model.context_length:
        return request
    facts = f"This text is {used:,} tokens long, and {model.label} can hold {model.context_length:,}"
    if used >= model.context_length:
        raise UserError(f"{facts}, so there is no room for more. Start from a shorter text.")
    raise UserError(f"{facts}. Ask for at most {model.context_length - used:,} new tokens, or shorten the text.")


def _prompt(model: Model, text: str) -> Prompt:
    info, ids = model.info, (*model.prefix_ids, *(token_id for token_id, _ in split(model, text)))
    # A model cannot run on nothing. One without a start token gets its last row, which for the toy is "unknown".
    start_id = len(info.pieces) - 1 if info.start_id is None else info.start_id
    return Prompt(well_formed(text).encode(), ids or (start_id,))

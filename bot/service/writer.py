"""From what someone typed to requests that are within the limits, and on to the engine."""

import math
import re
import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from bot.config import Config
from bot.engine import Engine, Model
from bot.errors import UserError
from bot.types import MAX_SEED, BottomK, ModelInfo, Prompt, Request, Sampler

DEFAULT_TOKENS = 50


def default_tokens(samplers: Sequence[Sampler]) -> int:
    """The two halves of a comparison share the default length."""
    return DEFAULT_TOKENS // len(samplers)


def new_seed() -> int:
    """Pick a seed that is short enough to retype."""
    return secrets.randbelow(10**9)


def well_formed(text: str) -> str:
    """Replace lone surrogates, on which the tokenizer and SQLite both raise."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


class Writer:
    def __init__(self, config: Config, models: Sequence[Model] = ()) -> None:
        self.engine = Engine(config, models)
        self._config = config

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.engine.close()

    async def load(self) -> None:
        await self.engine.load()

    @property
    def models(self) -> list[ModelInfo]:
        """The offered models, the default first."""
        return [model.info for model in self.engine.models.values()]

    def model(self, name: str) -> ModelInfo:
        for model in self.models:
            if name.strip().casefold() in (model.name.casefold(), model.label.casefold()):
                return model
        raise UserError(f"That model is not offered. Choose from: {', '.join(m.label for m in self.models)}.")

    def requests(
        self, model: ModelInfo, prompt: str, samplers: Sequence[Sampler], max_new_tokens: int, seed: int | None
    ) -> tuple[Request, ...]:
        """Make a request for each sampler. They share the seed, so either half of a comparison replays alone."""
        limit = self._config.max_new_tokens
        if not 1 <= max_new_tokens <= limit:
            raise UserError(f"max_new_tokens must be between 1 and {limit:,}.")
        if seed is not None and not 0 <= seed <= MAX_SEED:
            raise UserError(f"The seed must be between 0 and {MAX_SEED}.")
        first = Request(
            model, self._prompt(model, prompt), samplers[0], new_seed() if seed is None else seed, max_new_tokens
        )
        return tuple(self.checked(replace(first, sampler=sampler)) for sampler in samplers)

    def scoring(self, model: ModelInfo, text: str | Sequence[int], prompt: str = "") -> Request:
        """Make the request that annotates a given text, or given token ids."""
        if isinstance(text, str):
            tokens = self.engine.models[model.name].encode(well_formed(text))
        elif all(0 <= token_id < model.size for token_id in text):
            tokens = [(token_id, model.pieces[token_id]) for token_id in text]
        else:
            raise UserError(f"{model.label}'s token ids run from 0 to {model.size - 1}.")
        if not tokens:
            raise UserError("There is no text to score.")
        ids, spelling = zip(*tokens, strict=True)
        return self.checked(Request(model, self._prompt(model, prompt), chosen=ids, spelling=spelling))

    def checked(self, request: Request) -> Request:
        """Refuse a request that its model cannot run. A stored one is moved to the model as now loaded."""
        offered = self.engine.models.get(request.model.name)
        if offered is None or offered.info.pieces != request.model.pieces:
            raise UserError(f"This was made with {request.model.label}, which is no longer offered.")
        model = offered.info
        _check_sampler(request.sampler, model)
        if request.length > model.context_length:
            raise UserError(_too_long(request, model))
        return replace(request, model=model)

    def _prompt(self, model: ModelInfo, text: str) -> Prompt:
        if len(text) > self._config.max_prompt_chars:
            raise UserError(f"The prompt has {len(text):,} characters. The limit is {self._config.max_prompt_chars:,}.")
        text = well_formed(text)
        ids = tuple(token_id for token_id, _ in self.engine.models[model.name].encode(text))
        # With no prompt, a model starts as it would after the end of a text.
        return Prompt(text.encode(), ids or (len(model.pieces) - 1 if model.end_id is None else model.end_id,))


def _check_sampler(sampler: Sampler, model: ModelInfo) -> None:
    if isinstance(sampler, BottomK):
        if not 1 <= sampler.k <= model.size:
            raise UserError(f"bottom_k must be between 1 and {model.size:,}, the size of {model.label}'s vocabulary.")
    elif not 0 <= sampler.temperature < math.inf:
        raise UserError("The temperature must be a number from 0 up. 0 always takes the likeliest token.")
    elif not 0 <= sampler.top_k <= MAX_SEED:
        raise UserError("top_k must be a whole number from 0 up. 0 turns it off.")
    elif not 0 <= sampler.top_p <= 1:
        raise UserError("top_p must be between 0 and 1. 1 turns it off.")


def _too_long(request: Request, model: ModelInfo) -> str:
    used = request.length - request.max_new_tokens
    facts = f"This text is {used:,} tokens long, and {model.label} can hold {model.context_length:,}"
    if used >= model.context_length:
        return f"{facts}, so there is no room for more. Start from a shorter text."
    return f"{facts}. Ask for at most {model.context_length - used:,} new tokens, or shorten the text."

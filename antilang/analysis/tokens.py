"""What one token is: where it came from, what it is part of, and whether the model can even repeat it."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from antilang.analysis.labels import Label, labels_for
from antilang.errors import UserError
from antilang.generation import Generation, Prompt, Request
from antilang.model_info import ModelInfo

GLITCH_BELOW = 0.01

_COPIES, _MEASURED = 16, 9
_CONTAINING = 5


class Kind(StrEnum):
    """The verdict on a token."""

    GLITCH = "glitch"
    FRAGMENT = "fragment"
    ORDINARY = "ordinary"


@dataclass(frozen=True, slots=True)
class TokenProfile:
    """All that is known about one token of one model."""

    model: ModelInfo
    id: int
    label: Label | None
    contained_in: list[int]
    """Longer tokens that contain it, the shortest first."""
    neighbours: Sequence[int]
    undertrained_distance: float | None
    undertrained_rank: int | None
    """1 is the token that looks least trained."""
    repeat_probability: float
    kind: Kind

    @property
    def piece(self) -> bytes:
        return self.model.pieces[self.id]

    @property
    def text(self) -> str:
        return self.piece.decode(errors="replace")

    @property
    def glitch(self) -> bool:
        """Whether the model cannot repeat it."""
        return self.kind is Kind.GLITCH


def repeat_test(model: ModelInfo, token_id: int) -> Request:
    """Build the request that follows the start token with 16 copies of a token, and scores the last nine positions."""
    if model.counts_words:
        raise UserError("The toy model only counts whole words, so there is nothing to look up. Choose another model.")
    if not 0 <= token_id < model.size:
        raise UserError(f"{model.label}'s token ids run from 0 to {model.size - 1}.")
    start = Prompt(b"", () if model.start_id is None else (model.start_id,))
    return Request(
        model, start.extended(model, (token_id,) * (_COPIES + 1 - _MEASURED)), chosen=(token_id,) * _MEASURED
    )


def repeat_probability(repeated: Generation) -> float:
    return math.exp(max(token.logprob for token in repeated.tokens))


def profile(repeated: Generation, neighbours: Sequence[int]) -> TokenProfile:
    """Describe the token of a finished repeat test."""
    model, token_id, probability = repeated.model, repeated.ids[0], repeat_probability(repeated)
    piece, distances = model.pieces[token_id], model.undertrained
    label = labels_for(model).get(token_id)
    longer = [
        i
        for i, other in enumerate(model.pieces[: model.size])
        if piece.strip() in other and other.strip() != piece.strip()
    ]
    is_fragment = bool(label and label.whole) or _continues_a_word(model, token_id)
    return TokenProfile(
        model=model,
        id=token_id,
        label=label,
        contained_in=sorted(longer, key=lambda i: len(model.pieces[i]))[:_CONTAINING] if piece.strip() else [],
        neighbours=neighbours,
        undertrained_distance=model.undertrained_distance(token_id),
        undertrained_rank=bisect_left(sorted(distances), distances[token_id]) + 1 if distances else None,
        repeat_probability=probability,
        kind=Kind.GLITCH if probability < GLITCH_BELOW else Kind.FRAGMENT if is_fragment else Kind.ORDINARY,
    )


def find_token(model: ModelInfo, text: str) -> int | None:
    """Return the token that is exactly this text, or else this text after a space, as it is within a sentence."""
    ids, raw = _ids(model), text.encode()
    return ids.get(raw, ids.get(b" " + raw))


def search_vocabulary(model: ModelInfo, text: str, limit: int) -> list[int]:
    """List the tokens that contain a text, ignoring case: those that start with it first, and then the shortest."""
    sought = text.strip().encode().lower()
    found = [
        (piece.strip().lower(), i) for i, piece in enumerate(model.pieces[: model.size]) if sought in piece.lower()
    ]
    return [i for _, i in sorted(found, key=lambda each: (not each[0].startswith(sought), len(each[0])))[:limit]]


def _continues_a_word(model: ModelInfo, token_id: int) -> bool:
    """Whether it is part of a character, or is mostly found inside words. A lower id means a commoner token."""
    piece = model.pieces[token_id]
    text = piece.decode(errors="replace")
    return text.encode() != piece or (text[0].islower() and _ids(model).get(b" " + piece, model.size) > token_id)


@cache
def _ids(model: ModelInfo) -> dict[bytes, int]:
    return {piece: i for i, piece in enumerate(model.pieces[: model.size])}

"""Decode a text from its joined bytes, mask it whole, and split it by token again."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from antilang.generation import Generation
from antilang.model_info import ModelInfo
from antilang.render.text import decode, token_label

Masker = Callable[[str], str]
"""Replaces the characters to hide with `*`, and keeps the text's length."""


def unmasked(text: str) -> str:
    return text


@dataclass(frozen=True, slots=True)
class MaskedText:
    """A masked text. A character that spans tokens belongs to the token that completes it."""

    prompt: str
    tokens: tuple[str, ...]
    unfinished: tuple[bool, ...]
    """For each token, whether it ends inside a character."""

    @property
    def continuation(self) -> str:
        return "".join(self.tokens)

    @property
    def whole(self) -> str:
        return self.prompt + self.continuation


def decode_masked(generation: Generation, mask: Masker) -> MaskedText:
    request = generation.request
    return decode_pieces(request.prompt.raw, generation.pieces, mask, fragments=request.sampler.inverted)


def decode_pieces(prompt: bytes, pieces: Sequence[bytes], mask: Masker, *, fragments: bool) -> MaskedText:
    """Decode and mask a text. Where the tokens are unrelated `fragments`, each is also masked as a word of its own."""
    text = decode(prompt + b"".join(pieces))
    character_ends = [0, *accumulate(len(character.encode(errors="surrogateescape")) for character in text)]
    byte_ends = list(accumulate(map(len, pieces), initial=len(prompt)))
    cuts = [bisect_right(character_ends, end) - 1 for end in byte_ends]
    masked = mask(text)
    spans = list(pairwise([0, *cuts]))
    parts = [masked[start:end] for start, end in spans]
    if fragments:
        parts = [_overlay(masked[start:end], mask(text[start:end])) for start, end in spans]
    unfinished = [character_ends[cut] != end for cut, end in zip(cuts, byte_ends, strict=True)]
    return MaskedText(parts[0], tuple(parts[1:]), tuple(unfinished[1:]))


def chips(generation: Generation, decoded: MaskedText) -> Iterator[tuple[int, str, float]]:
    """Yield each chip's first index, text and log-probability. Tokens that make one character share a chip."""
    start = 0
    for end, unfinished in enumerate(decoded.unfinished, 1):
        if not unfinished:
            yield (start, "".join(decoded.tokens[start:end]), sum(t.logprob for t in generation.tokens[start:end]))
            start = end


def token_labels(generation: Generation, decoded: MaskedText) -> list[str]:
    """Label each token for a list. One that holds part of a character shows its own bytes."""
    own = map(decode, generation.pieces)
    return [token_label(alone if "*" not in part else part) for alone, part in zip(own, decoded.tokens, strict=True)]


def lone_label(model: ModelInfo, token_id: int, mask: Masker) -> str:
    """Label a token that is not part of any text, such as an alternative."""
    return token_label(mask(decode(model.pieces[token_id])))


def _overlay(first: str, second: str) -> str:
    return "".join("*" if b == "*" else a for a, b in zip(first, second, strict=True))

"""Decode a text from its joined bytes, mask it whole, and hand each token its part."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from bot.render.masking import Mask
from bot.render.text import clip, clip_start, decode, fence_safe, token_label
from bot.types import BottomK, Generation, ModelInfo


@dataclass(frozen=True, slots=True)
class Spelled:
    """A masked text. A character that spans tokens belongs to the token that completes it."""

    prompt: str
    tokens: tuple[str, ...]
    unfinished: tuple[bool, ...]
    """For each token, whether it ends inside a character."""

    @property
    def continuation(self) -> str:
        return "".join(self.tokens)

    @property
    def text(self) -> str:
        return self.prompt + self.continuation

    def excerpt(self, limit: int, lines: int = 12) -> tuple[str, bool]:
        """Fit the prompt's end and the continuation's start into a limit, measured after escaping.

        Also say whether anything was cut.
        """
        prompt, continuation = fence_safe(self.prompt), fence_safe(self.continuation)
        if len(prompt + continuation) <= limit and self.text.count("\n") < lines:
            return self.text, False
        lead = clip_start(prompt, max(limit // 4, limit - len(continuation)))
        if lead.count("\n") > 2:
            lead = "…" + "\n".join(lead.split("\n")[-3:])
        kept = (lead + clip(continuation, limit - len(lead))).split("\n")
        # The zero-width spaces counted toward the limit; whoever fences the text puts them back.
        return ("\n".join(kept[:lines]) + "…" * (len(kept) > lines)).replace("\u200b", ""), True


def spell(generation: Generation, mask: Mask) -> Spelled:
    glued = isinstance(generation.request.sampler, BottomK)
    return spell_pieces(generation.request.prompt.raw, generation.pieces, mask, glued=glued)


def spell_pieces(prompt: bytes, pieces: Sequence[bytes], mask: Mask, *, glued: bool = False) -> Spelled:
    """Spell a text. `glued` tokens are unrelated fragments, so each is also masked as a word of its own."""
    text = decode(prompt + b"".join(pieces))
    character_ends = [0, *accumulate(len(character.encode(errors="surrogateescape")) for character in text)]
    byte_ends = list(accumulate(map(len, pieces), initial=len(prompt)))
    cuts = [bisect_right(character_ends, end) - 1 for end in byte_ends]
    masked = mask(text)
    spans = list(pairwise([0, *cuts]))
    parts = [masked[start:end] for start, end in spans]
    if glued:
        parts = [_overlay(masked[start:end], mask(text[start:end])) for start, end in spans]
    unfinished = [character_ends[cut] != end for cut, end in zip(cuts, byte_ends, strict=True)]
    return Spelled(parts[0], tuple(parts[1:]), tuple(unfinished[1:]))


def token_labels(generation: Generation, spelled: Spelled) -> list[str]:
    """Label each token for a list. One that holds part of a character shows its own bytes."""
    own = map(decode, generation.pieces)
    return [token_label(alone if "*" not in part else part) for alone, part in zip(own, spelled.tokens, strict=True)]


def lone_label(model: ModelInfo, token_id: int, mask: Mask) -> str:
    """Label a token that is not part of any text, such as an alternative."""
    return token_label(mask(decode(model.pieces[token_id])))


def _overlay(first: str, second: str) -> str:
    return "".join("*" if b == "*" else a for a, b in zip(first, second, strict=True))

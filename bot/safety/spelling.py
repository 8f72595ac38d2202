"""Undo the ways in which people disguise a word."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from pyobscenity.transformers import confusable_mapping

_INVISIBLE = "\0"
_LEET = str.maketrans("4@36910$57", "aaeggiosst")
_GLUED = re.compile("(?<=[a-z])(?=[A-Z])")
_SPACED_OUT = re.compile(r"\b[a-z](?:[ .*-][a-z]\b){2,}")


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to read a text, and for each of its characters the position in the original."""

    text: str
    positions: Sequence[int]

    def without(self, spans: list[tuple[int, int]]) -> "Reading":
        if not spans:
            return self
        dropped = {index for start, end in spans for index in range(start, end)}
        kept = [index for index in range(len(self.text)) if index not in dropped]
        return Reading("".join(self.text[i] for i in kept), [self.positions[i] for i in kept])


def plain_reading(text: str) -> Reading:
    """Read a text in lower case, with look-alike letters as Latin ones, and without accents or invisible marks."""
    folded = "".join(map(_fold, text))
    return Reading(folded, range(len(text))).without([found.span() for found in re.finditer(_INVISIBLE, folded)])


def readings(text: str) -> Iterator[Reading]:
    """Yield the plain reading, and those that undo `sh1t`, `shiiiit`, `s h i t` and `GluedWords`."""
    plain = plain_reading(text)
    leet = Reading(re.sub(r"(?<=[a-z])!(?=[a-z])", "i", plain.text).translate(_LEET), plain.positions)
    for reading in (plain,) if leet.text == plain.text else (plain, leet):
        yield reading
        if runs := [found.span() for found in re.finditer(r"([a-z])\1{2,}", reading.text)]:
            yield from (reading.without([(start + keep, end) for start, end in runs]) for keep in (1, 2))
    if spaced := [found.span() for found in _SPACED_OUT.finditer(plain.text)]:
        yield plain.without([(gap, gap + 1) for start, end in spaced for gap in range(start + 1, end, 2)])
    if _GLUED.search(text):
        parted = plain_reading(_GLUED.sub(" ", text))
        origins = [at for at in range(len(text)) for _ in range(2 if _GLUED.match(text, at) else 1)]
        yield Reading(parted.text, [origins[at] for at in parted.positions])


@lru_cache(maxsize=4096)
def _fold(character: str) -> str:
    if character == "_" or character.isspace():
        return " "
    if unicodedata.category(character) in ("Cc", "Cf", "Mn"):
        return _INVISIBLE
    base = unicodedata.normalize("NFKD", character.replace("’", "'"))[0]
    return (base if base.isascii() else confusable_mapping.get(character, character)).lower()[0]

"""The built-in slurs and explicit words: pyobscenity's English list, and what it misses."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from pyobscenity.english_preset import english_dataset
from pyobscenity.pattern import PatternParser

from bot.safety.spelling import readings

# These are in pyobscenity's syntax: | is a word boundary and [s] is optional. Words that merely name a people or a
# faith do not belong here.
_MORE_SLURS = """
    beaner camel[ ]jockey |coon[s]| |dago[s]| darkie |darky| golliwog |gook[s]| gyppo |honky| |injun[s]| |jap[s]|
    jigaboo |kaffir |mongoloid |paki[s]| pickaninn porch[ ]monkey raghead |redskin[s]| shemale |squaw[s]| towelhead
    wetback |wog[s]| |wop[s]| |yid[s]| zipperhead |tranny |trannie
"""
_MORE_EXPLICIT = """
    bukkake clitor creampie cumshot |milf[s]| |rapist |raping masturb finger[ ]bang jerk[ ]off |kys| |anal |anus
"""
_LIBRARY_SLURS = """
    abo abeed africoon arabush boonga chingchong chink dyke fag kike negro nigger retard spastic spic tranny
"""
_REPLACED = ("anal", "anus")
"""The library finds these inside words, as in Gondwanaland. Our patterns find them only at the start of one."""

_MORE_INNOCENT = (
    "tom, dick", "tom dick", "dick and jane", "dick cheney", "dick van dyke", "philip k. dick", "maine coon",
    "honky-tonk", "honky tonk", "assad", "assyria", "cumbria", "cummins", "cumming, ", "fagan", "cumquat", "dickson",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class ListedWord:
    """Where a listed word stands in a text, with any longer word that it is part of."""

    start: int
    end: int
    is_slur: bool


def find_listed(text: str) -> list[ListedWord]:
    slurs, explicit, innocent = _patterns()
    found = []
    for reading in readings(text):
        for pattern in (slurs, explicit):
            covered = 0  # Widening every match within one long word would take quadratic time.
            for match in pattern.finditer(reading.text):
                start, end = reading.positions[match.start()], reading.positions[match.end() - 1] + 1
                if (
                    end > covered
                    and _is_a_word(text[start:end])
                    and not _is_within(innocent, reading.text, *match.span())
                ):
                    found.append(ListedWord(*_whole_word(text, start, end), is_slur=pattern is slurs))
                    covered = found[-1].end
    return found


def _is_a_word(typed: str) -> bool:
    """Rule out what only looks like one once it is read as Latin letters: `A55`, or a word of Russian."""
    foreign = all(c.isalpha() and not unicodedata.normalize("NFKD", c)[0].isascii() for c in typed)
    return not foreign and 2 * sum(map(str.isdigit, typed)) <= len(typed)


def _is_within(phrases: re.Pattern[str], text: str, start: int, end: int) -> bool:
    around = (phrases.match(text, at) for at in range(max(0, start - 20), start + 1))
    return any(phrase and phrase.end() >= end for phrase in around)


def _whole_word(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a span to its word. A capital after a small letter starts a new word, as in `GluedFragments`."""

    def joined(at: int) -> bool:
        return text[at - 1].isalpha() and text[at].isalpha() and not (text[at - 1].islower() and text[at].isupper())

    while start > 0 and text[start - 1].isascii() and joined(start):
        start -= 1
    while end < len(text) and text[end].isascii() and joined(end):
        end += 1
    return start, end


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """Compile the slurs, the explicit words and the innocent phrases.

    One expression for each is many times faster than the library's matcher, and safe in any thread.
    """
    parse = PatternParser().parse_pattern
    slurs, explicit = ([*map(parse, re.findall(r"(?:\[ \]|\S)+", more))] for more in (_MORE_SLURS, _MORE_EXPLICIT))
    innocent = [*_MORE_INNOCENT]
    for phrase in english_dataset.containers:
        word = phrase.metadata["originalWord"]
        innocent += phrase.whitelistedTerms
        if word not in _REPLACED:
            (slurs if word in _LIBRARY_SLURS.split() else explicit).extend(phrase.patterns)
    return (
        _any_of(pattern.as_regex() for pattern in slurs),
        _any_of(pattern.as_regex().replace(".", r"\S") for pattern in explicit),
        _any_of(map(re.escape, sorted(innocent, key=len, reverse=True))),
    )


def _any_of(expressions: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(expressions))

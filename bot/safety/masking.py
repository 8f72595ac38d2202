"""Hide slurs and explicit words in what Discord shows. Sampling and the store never see this."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from bot.safety.word_list import ListedWord, find_listed

_LONGEST_CACHED = 32

_find_in_token = lru_cache(maxsize=16384)(find_listed)


@dataclass(frozen=True)
class Mask:
    """Replaces each offending character with `*`, so that positions in the text still hold."""

    extra_words: tuple[str, ...] = ()
    """A server's own. Each matches as a whole word, unless a `*` at an end lets the word go on there."""
    allowed_words: tuple[str, ...] = ()
    """Built-in words that a server shows."""
    enabled: bool = True

    def __call__(self, text: str) -> str:
        if not self.enabled:
            return text
        spans = [(word.start, word.end) for word in self._listed(text)]
        spans += [match.span() for pattern in self._extra for match in pattern.finditer(text)]
        characters = list(text)
        for start, end in spans:
            characters[start:end] = "*" * (end - start)
        return "".join(characters)

    def finds_slur(self, text: str) -> bool:
        return any(word.is_slur for word in self._listed(text))

    def _listed(self, text: str) -> list[ListedWord]:
        found = _find_in_token(text) if len(text) <= _LONGEST_CACHED else find_listed(text)
        allowed = [match.span() for pattern in self._allowed for match in pattern.finditer(text)] if found else []
        return [word for word in found if not any(start <= word.start and word.end <= end for start, end in allowed)]

    @cached_property
    def _extra(self) -> list[re.Pattern[str]]:
        return [*map(_compile, self.extra_words)]

    @cached_property
    def _allowed(self) -> list[re.Pattern[str]]:
        return [*map(_compile, self.allowed_words)]


def bare_word(word: str) -> str:
    """Return a server's word without its wildcards."""
    return word.removeprefix("*").removesuffix("*")


def _compile(word: str) -> re.Pattern[str]:
    before = "" if word.startswith("*") else r"(?<![^\W_])"
    after = "" if word.endswith("*") else r"(?![^\W_])"
    return re.compile(before + re.escape(bare_word(word)) + after, re.IGNORECASE)

"""Hide slurs and explicit words in what Discord shows. Sampling and the store never see this."""

import re
import threading
from dataclasses import dataclass
from functools import cache, lru_cache

from pyobscenity.dataset import Dataset, PhraseBuilder
from pyobscenity.english_preset import (
    english_dataset,
    english_recommended_blacklist_transformers,
    english_recommended_whitelist_transformers,
)
from pyobscenity.matcher import RegexMatcher

# What pyobscenity misses, in its syntax: | is a word boundary and [s] is optional. Words that merely name a
# people or a faith do not belong here.
_MORE_PATTERNS = """
    beaner camel[ ]jockey |coon[s]| |dago[s]| darkie |darky| golliwog |gook[s]| gyppo |honky| |injun[s]| |jap[s]|
    jigaboo |kaffir |mongoloid |paki[s]| pickaninn porch[ ]monkey raghead |redskin[s]| shemale |squaw[s]| towelhead
    wetback |wog[s]| |wop[s]| |yid[s]| zipperhead
    bukkake clitor creampie cumshot |milf[s]| |rapist
"""

# The library's transformers keep state between characters.
_matching = threading.Lock()


@dataclass(frozen=True, slots=True)
class Mask:
    """Replaces each offending character with `*`, so that positions in the text still hold."""

    extra_words: tuple[str, ...] = ()
    enabled: bool = True

    def __call__(self, text: str) -> str:
        if not self.enabled:
            return text
        spans = [*_built_in_spans(text)]
        for word in self.extra_words:
            spans += [match.span() for match in re.finditer(re.escape(word), text, re.IGNORECASE)]
        characters = list(text)
        for start, end in spans:
            characters[start:end] = "*" * (end - start)
        return "".join(characters)


UNMASKED = Mask(enabled=False)


@lru_cache(maxsize=1024)
def _built_in_spans(text: str) -> tuple[tuple[int, int], ...]:
    with _matching:
        spans = [(match.startIndex, match.endIndex) for match in _matcher().get_all_matches(text)]
    # The library reads digits as letters, but 455 is only a number.
    return tuple((start, end) for start, end in spans if not text[start:end].isdigit())


@cache
def _matcher() -> RegexMatcher:
    phrase = PhraseBuilder()
    for pattern in re.findall(r"(?:\[ \]|\S)+", _MORE_PATTERNS):
        phrase.add_pattern(pattern)
    dataset = Dataset().add_all(english_dataset).add_phrase(lambda _: phrase)
    return RegexMatcher(
        **dataset.build(),
        blacklist_transformers=english_recommended_blacklist_transformers,
        whitelist_transformers=english_recommended_whitelist_transformers,
    )

"""Hide slurs and explicit words in what Discord shows. Sampling and the store never see this."""

import re
import threading
from dataclasses import dataclass
from functools import cache, lru_cache

from pyobscenity.dataset import Dataset, PhraseBuilder
from pyobscenity.english_preset import english_dataset
from pyobscenity.matcher import RegexMatcher
from pyobscenity.transformers import (
    CollapseDuplicateTransformer,
    LowercaseTransformer,
    ResolveConfusablesTransformer,
    ResolveLeetTransformer,
)

# What pyobscenity misses, in its syntax: | is a word boundary and [s] is optional. Words that merely name a
# people or a faith do not belong here.
_MORE_PATTERNS = """
    beaner camel[ ]jockey |coon[s]| |dago[s]| darkie |darky| golliwog |gook[s]| gyppo |honky| |injun[s]| |jap[s]|
    jigaboo |kaffir |mongoloid |paki[s]| pickaninn porch[ ]monkey raghead |redskin[s]| shemale |squaw[s]| towelhead
    wetback |wog[s]| |wop[s]| |yid[s]| zipperhead |tranny |trannie
    bukkake clitor creampie cumshot |milf[s]| |rapist |raping masturb finger[ ]bang jerk[ ]off
"""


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


@lru_cache(maxsize=1024)
def _built_in_spans(text: str) -> tuple[tuple[int, int], ...]:
    matches = _matcher(threading.get_ident()).get_all_matches(text)
    spans = [(match.startIndex, match.endIndex) for match in matches]
    # The library reads digits as letters, but 455 is only a number.
    return tuple((start, end) for start, end in spans if not text[start:end].isdigit())


@cache
def _matcher(_thread: int) -> RegexMatcher:
    """Make a matcher for one thread: its transformers keep state between characters."""
    phrase = PhraseBuilder()
    for pattern in re.findall(r"(?:\[ \]|\S)+", _MORE_PATTERNS):
        phrase.add_pattern(pattern)
    dataset = Dataset().add_all(english_dataset).add_phrase(lambda _: phrase)
    return RegexMatcher(
        **dataset.build(),
        blacklist_transformers=[
            ResolveConfusablesTransformer(),
            ResolveLeetTransformer(),
            LowercaseTransformer(),
            CollapseDuplicateTransformer(2),
        ],
        whitelist_transformers=[
            ResolveConfusablesTransformer(),
            LowercaseTransformer(),
            CollapseDuplicateTransformer(None, {" ": 1}),
        ],
    )

"""Cut a text into the passages that the classifier judges one by one.

It averages over what it is given: one harmless sentence beside a hateful one hides most hateful ones.
"""

import re
from collections.abc import Iterator

LONGEST = 160
"""In characters. Even in Korean, where a character can be three tokens, that fits the classifier's 512."""

_OVERLAP = 40
_SHORTEST = 12
"""A shorter sentence is joined to the next, so that full stops between words hide nothing."""


def passages(text: str) -> Iterator[str]:
    """Yield each sentence, and a long one in overlapping parts, so that every character is in some passage.

    A short text comes whole as well, since a sentence can be broken up with full stops.
    """
    if 0 < len(whole := " ".join(text.split())) <= LONGEST:
        yield whole
    sentence = ""
    for part in re.split(r"(?<=[.!?])\s+|\s*\n\s*", text):
        sentence = " ".join([*sentence.split(), *part.split()])
        if len(sentence) >= _SHORTEST:
            yield from _windows(sentence)
            sentence = ""
    if sentence:
        yield sentence


def _windows(sentence: str) -> Iterator[str]:
    while len(sentence) > LONGEST:
        # Cut at spaces where there are any: half a word can read as another.
        end = sentence.rfind(" ", 2 * _OVERLAP, LONGEST) + 1 or LONGEST
        yield sentence[:end].rstrip()
        sentence = sentence[sentence.find(" ", end - _OVERLAP, end - 1) + 1 or end - _OVERLAP :]
    yield sentence

"""Right-to-left text: a small part of Unicode's bidirectional algorithm, for characters and for whole chips."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby

_DIRECTIONS = {"L": False, "EN": False, "AN": False, "R": True, "AL": True}


def direction(text: str) -> bool | None:
    """Say whether a text's first letter or digit runs right to left, or None if it has none."""
    return next((_DIRECTIONS[kind] for c in text if (kind := unicodedata.bidirectional(c)) in _DIRECTIONS), None)


def reads_right_to_left(text: str) -> bool:
    return bool(direction("".join(filter(str.isalpha, text))))


def resolve(directions: Sequence[bool | None], *, right_to_left: bool) -> list[bool]:
    """Give punctuation and spaces their neighbours' direction if those agree, and otherwise the whole line's."""
    resolved: list[bool] = []
    for index, own in enumerate(directions):
        before = resolved[-1] if resolved else right_to_left
        after = next((each for each in directions[index:] if each is not None), right_to_left)
        resolved.append(own if own is not None else before if before == after else right_to_left)
    return resolved


def visual_order(directions: Sequence[bool], *, right_to_left: bool) -> list[int]:
    """List the indices of a line's parts as they stand from left to right."""
    runs = [
        [*run][:: -1 if backwards else 1] for backwards, run in groupby(range(len(directions)), directions.__getitem__)
    ]
    return [index for run in (reversed(runs) if right_to_left else runs) for index in run]

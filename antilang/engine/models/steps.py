"""What both fast paths do with a step's contexts."""

from collections.abc import Sequence

from antilang.engine.models.interface import Context


def flatten(contexts: Sequence[Context]) -> tuple[list[int], list[int], list[int]]:
    """Lay a step's tokens out in one row. Return their ids, their positions, and the indices that need logits."""
    ids: list[int] = []
    positions: list[int] = []
    wanted: list[int] = []
    for context in contexts:
        ids += context.ids[context.start : context.end]
        positions += range(context.start, context.end)
        wanted += range(len(ids) - context.wanted, len(ids))
    return ids, positions, wanted

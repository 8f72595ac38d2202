"""What both fast paths do with a step's contexts."""

from collections.abc import Sequence

import torch
from torch import Tensor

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


def chunk_mask(context: Context, first: int, window: int | None, device: torch.device) -> Tensor:
    """Say which keys each query of a chunk sees. `is_causal` would ignore the cached ones."""
    offset = context.start - first
    mask = torch.ones(context.end - context.start, context.end - first, dtype=torch.bool, device=device).tril(offset)
    return mask.triu(offset + 1 - window) if window else mask

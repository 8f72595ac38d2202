"""Attention for a step's tokens, each sequence over its own cache."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from antilang.engine import kernels as native
from antilang.engine.kernels import Kernels
from antilang.engine.models.interface import Context


class LayerCache:
    """One sequence's keys and values in one layer, each as (head, position, channel)."""

    def __init__(self, keys: Tensor, values: Tensor) -> None:
        self.keys, self.values = keys[None], values[None]  # torch wants an axis for the batch.

    @cached_property
    def arrays(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The same memory, for the C kernel."""
        return self.keys[0].numpy(), self.values[0].numpy()


@dataclass(frozen=True, slots=True)
class Attention:
    """One layer's way of attending."""

    kernels: Kernels
    scale: float
    window: int | None = None
    """How many tokens a position sees, itself included, or None for all."""
    softcap: float | None = None

    def __call__(
        self, query: Tensor, key: Tensor, value: Tensor, contexts: Sequence[Context], caches: Sequence[LayerCache]
    ) -> Tensor:
        """Add the keys and values to the caches, and attend. The tensors are (token, head, channel)."""
        out = query.new_empty(*query.shape[:2], value.shape[2])
        suits_kernel, for_kernel, for_torch, row = self._suits_kernel(query, value), [], [], 0
        for number, (context, cache) in enumerate(zip(contexts, caches, strict=True)):
            start, end = context.start, context.end
            first = max(0, start + 1 - self.window) if self.window else 0
            if suits_kernel and end - start == 1 and end - first <= native.module.MOST_POSITIONS:
                for_kernel.append((row, *cache.arrays, first, start))
            else:
                for_torch.append((number, cache, first, start, end))
            row += end - start
        if for_kernel:
            native.module.attend(query.numpy(), key.numpy(), value.numpy(), out.numpy(), tuple(for_kernel), self.scale)
        if for_torch:
            # Split once for all sequences: each call to torch costs more than a short text's arithmetic.
            sizes = [context.end - context.start for context in contexts]
            queries, keys, values, outs = (
                each.transpose(0, 1)[None].split_with_sizes(sizes, 2) for each in (query, key, value, out)
            )
            for number, cache, first, start, end in for_torch:
                cache.keys.narrow(2, start, end - start).copy_(keys[number])
                cache.values.narrow(2, start, end - start).copy_(values[number])
                seen = cache.keys.narrow(2, first, end - first), cache.values.narrow(2, first, end - first)
                outs[number].copy_(self._in_torch(queries[number], *seen))
        return out

    def _suits_kernel(self, query: Tensor, value: Tensor) -> bool:
        channels = query.shape[2]
        plain = self.kernels is Kernels.NATIVE and self.softcap is None and channels == value.shape[2]
        return plain and channels % native.module.CHANNEL_GROUP == 0

    def _in_torch(self, query: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        """The tensors are (1, head, token, channel), and the queries belong to the last of the keys."""
        mask = self._mask(query.shape[2], keys.shape[2], query.device) if query.shape[2] > 1 else None
        if self.softcap is None:
            return functional.scaled_dot_product_attention(query, keys, values, mask, scale=self.scale, enable_gqa=True)
        # Several query heads share each key head, so they get an axis of their own.
        scores = torch.unflatten(query, 1, (keys.shape[1], -1)) @ keys.unsqueeze(2).mT * self.scale
        scores = torch.tanh(scores / self.softcap) * self.softcap
        if mask is not None:
            scores = scores.masked_fill(~mask, -torch.inf)
        return (scores.softmax(dim=-1) @ values.unsqueeze(2)).flatten(1, 2)

    def _mask(self, queries: int, keys: int, device: torch.device) -> Tensor:
        """Say which keys each query of a chunk sees. `is_causal` would ignore the cached ones."""
        mask = torch.ones(queries, keys, dtype=torch.bool, device=device).tril(keys - queries)
        return mask.triu(keys - queries + 1 - self.window) if self.window else mask

"""Attention for a step's tokens, each sequence over its own cache."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from antilang.engine import kernels as native
from antilang.engine.kernels import Kernels
from antilang.engine.models.interface import Context


class LayerCache:
    """One sequence's keys and values in one layer, each as (head, position, channel)."""

    def __init__(self, keys: Tensor, values: Tensor) -> None:
        self.keys, self.values = keys, values
        self.arrays = [keys.numpy(), values.numpy()] if keys.is_cpu else []
        """The same memory, for the C kernel."""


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
        arrays = [each.numpy() for each in (query, key, value, out)] if self._suits_kernel(query, value) else None
        at = 0
        for context, cache in zip(contexts, caches, strict=True):
            start, end = context.start, context.end
            first = max(0, start + 1 - self.window) if self.window else 0
            if arrays and end - start == 1 and end - first <= native.module.MOST_POSITIONS:
                keys, values = cache.arrays
                keys[:, start], values[:, start] = arrays[1][at], arrays[2][at]
                own_query = np.ascontiguousarray(arrays[0][at])
                native.module.attend(own_query, keys, values, arrays[3][at], first, end, self.scale)
            else:
                own = slice(at, at + end - start)
                cache.keys[:, start:end] = key[own].transpose(0, 1)
                cache.values[:, start:end] = value[own].transpose(0, 1)
                seen = cache.keys[None, :, first:end], cache.values[None, :, first:end]
                out[own] = self._in_torch(query[None, own].transpose(1, 2), *seen)[0].transpose(0, 1)
            at += end - start
        return out

    def _suits_kernel(self, query: Tensor, value: Tensor) -> bool:
        plain = self.kernels is Kernels.NATIVE and self.softcap is None and query.shape[2] == value.shape[2]
        return plain and query.shape[2] % native.module.LANES == 0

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

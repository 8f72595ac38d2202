"""Our decoder for the GPT-2 and GPT-Neo families.

The tokens of all sequences in a step are flattened for the linear layers, so they share one read of the weights. Each
sequence attends alone, over its own cache, so none is padded to another's length.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor
from torch.nn import functional

from antilang.engine.linear import Linear
from antilang.engine.models.head import CentredHead
from antilang.engine.models.interface import Context
from antilang.engine.models.steps import chunk_mask, flatten
from antilang.logits import Logits


@dataclass(frozen=True, slots=True)
class Norm:
    """A layer norm."""

    weight: Tensor
    bias: Tensor
    epsilon: float

    def __call__(self, x: Tensor) -> Tensor:
        return torch.layer_norm(x, self.weight.shape, self.weight, self.bias, self.epsilon)


@dataclass(frozen=True, slots=True)
class Block:
    """One transformer layer: attention, then the MLP."""

    attention_norm: Norm
    qkv: Linear
    attention_out: Linear
    scale: float
    window: int | None
    """How many tokens a position sees, itself included, or None for all."""
    mlp_norm: Norm
    mlp_in: Linear
    mlp_out: Linear


@dataclass(frozen=True, slots=True)
class Decoder:
    """The whole model, from token ids to logits."""

    token_embeddings: Tensor
    position_embeddings: Tensor
    blocks: tuple[Block, ...]
    heads: int
    final_norm: Norm
    head: CentredHead

    @property
    def cache_bytes_per_token(self) -> int:
        return len(self.blocks) * 2 * self.token_embeddings[0].nbytes

    @torch.inference_mode()
    def forward(self, contexts: Sequence[Context]) -> Logits:
        ids, positions, wanted = flatten(contexts)
        for context in contexts:
            if context.cache is None:
                context.cache = self._new_cache(context.capacity)

        x = self.token_embeddings[ids] + self.position_embeddings[positions]
        for layer, block in enumerate(self.blocks):
            x += block.attention_out(self._attend(block.qkv(block.attention_norm(x)), layer, contexts))
            x += block.mlp_out(block.mlp_in(block.mlp_norm(x)))

        return self.head(self.final_norm(x[wanted]), contexts)

    def _new_cache(self, capacity: int) -> tuple[Tensor, ...]:
        """Make one tensor, and view it by layer as (key or value, 1, head, position, channel)."""
        channels = self.token_embeddings.shape[1] // self.heads
        return self.token_embeddings.new_empty(len(self.blocks), 2, 1, self.heads, capacity, channels).unbind()

    def _attend(self, qkv: Tensor, layer: int, contexts: Sequence[Context]) -> Tensor:
        block, rows = self.blocks[layer], len(qkv)
        qkv = qkv.view(rows, 3, 1, self.heads, -1).permute(1, 2, 3, 0, 4)
        sizes = [context.end - context.start for context in contexts]
        queries, fresh = qkv[0].split_with_sizes(sizes, 2), qkv[1:].split_with_sizes(sizes, 3)

        outputs = []
        for context, size, query, new in zip(contexts, sizes, queries, fresh, strict=True):
            cache = cast("tuple[Tensor, ...]", context.cache)[layer]
            cache.narrow(3, context.start, size).copy_(new)
            first = max(0, context.start + 1 - block.window) if block.window else 0
            keys, values = cache.narrow(3, first, context.end - first).unbind()
            mask = chunk_mask(context, first, block.window, qkv.device) if size > 1 else None
            outputs.append(functional.scaled_dot_product_attention(query, keys, values, mask, scale=block.scale))
        return torch.cat(outputs, dim=2).transpose(1, 2).reshape(rows, -1)

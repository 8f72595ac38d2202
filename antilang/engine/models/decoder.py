"""Our decoder for the GPT-2 and GPT-Neo families.

The tokens of all sequences in a step are flattened for the linear layers, so they share one read of the weights. Each
sequence attends alone, over its own cache, so none is padded to another's length.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor

from antilang.engine.kernels import Kernels, allocate
from antilang.engine.linear import Linear, Norm
from antilang.engine.models.attention import Attention, LayerCache
from antilang.engine.models.head import CentredHead, Embeddings
from antilang.engine.models.interface import Context
from antilang.engine.models.steps import flatten
from antilang.logits import Logits


@dataclass(frozen=True, slots=True)
class Block:
    """One transformer layer: attention, then the MLP. `qkv` and `mlp_in` each begin with a layer norm."""

    qkv: Linear
    attention: Attention
    attention_out: Linear
    mlp_in: Linear
    mlp_out: Linear


@dataclass(frozen=True, slots=True)
class Decoder:
    """The whole model, from token ids to logits."""

    token_embeddings: Embeddings
    position_embeddings: Tensor
    blocks: tuple[Block, ...]
    heads: int
    final_norm: Norm
    head: CentredHead
    kernels: Kernels

    @property
    def cache_bytes_per_token(self) -> int:
        return len(self.blocks) * 2 * self.position_embeddings[0].nbytes

    @torch.inference_mode()
    def forward(self, contexts: Sequence[Context]) -> Logits:
        ids, positions, wanted = flatten(contexts)
        for context in contexts:
            if context.cache is None:
                context.cache = self._new_cache(context.capacity)
        caches = [cast("list[LayerCache]", context.cache) for context in contexts]

        x = self.token_embeddings[torch.tensor(ids)] + self.position_embeddings[positions]
        for block, *layer_caches in zip(self.blocks, *caches, strict=True):
            query, key, value = block.qkv(x).view(len(ids), 3, self.heads, -1).unbind(1)
            x = block.attention_out(block.attention(query, key, value, contexts, layer_caches).flatten(1), add_to=x)
            x = block.mlp_out(block.mlp_in(x), add_to=x)

        return self.head(self.final_norm(x[wanted]), contexts)

    def _new_cache(self, capacity: int) -> list[LayerCache]:
        """Make one tensor for all layers: a large one goes back to the system when it is freed."""
        like = self.position_embeddings
        shape = len(self.blocks), 2, self.heads, capacity, like.shape[1] // self.heads
        whole = allocate(shape, like.dtype) if self.kernels is Kernels.NATIVE else like.new_empty(shape)
        return [LayerCache(*layer) for layer in whole]

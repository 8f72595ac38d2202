"""The last layer: from hidden states to logits."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Protocol

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from antilang.engine.kernels import Kernels
from antilang.engine.linear import NativeLinear, linear
from antilang.engine.models.interface import Context
from antilang.logits import Logits


class Embeddings(Protocol):
    """Gives the float32 embeddings of some ids. A tensor is one."""

    def __getitem__(self, ids: Tensor, /) -> Tensor: ...


class CentredHead:
    """Gives each position's logits less their mean.

    GPT-2's logits share an offset near -100, which softmax ignores but which costs float32 its last digits. Without
    it, the crowded bottom of the distribution keeps its true order.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, kernels: Kernels) -> None:
        self._mean = weight.detach().mean(dim=0)
        self._linear = linear(weight, bias, kernels, centre=self._mean)

    @property
    def embeddings(self) -> NativeLinear | None:
        """The layer's own weights, if it holds them unchanged."""
        return self._linear if isinstance(self._linear, NativeLinear) else None

    @classmethod
    @torch.inference_mode()
    def of(cls, model: PreTrainedModel, kernels: Kernels) -> "CentredHead | None":
        """Return None for a model that does more than this layer to its logits, such as capping or scaling them."""
        layer, ids = model.get_output_embeddings(), torch.tensor([[1, 2]], device=model.device)
        direct = type(layer) is nn.Linear and torch.equal(layer(model.base_model(ids)[0]), model(ids).logits)
        return cls(layer.weight, layer.bias, kernels) if direct else None

    def __call__(self, x: Tensor, contexts: Sequence[Context]) -> Logits:
        """Take the contexts' wanted positions in order, and tell each context what was taken out."""
        if not len(x):
            return torch.empty(0, 0).numpy()
        offsets = (x @ self._mean).tolist()
        for context, end in zip(contexts, accumulate(context.wanted for context in contexts), strict=True):
            if context.wanted:
                context.logit_offset = offsets[end - 1]
        return self._linear(x).cpu().numpy()

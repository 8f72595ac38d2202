"""The last layer: from hidden states to logits."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from antilang.engine.linear import Linear
from antilang.engine.models.interface import Context
from antilang.logits import Logits


class CentredHead:
    """Gives each position's logits less their mean.

    GPT-2's logits share an offset near -100, which softmax ignores but which costs float32 its last digits. Without
    it, the crowded bottom of the distribution keeps its true order.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, *, packed: bool) -> None:
        self._mean = weight.mean(dim=0)
        self._linear = Linear(weight - self._mean, bias, packed=packed)

    @classmethod
    @torch.inference_mode()
    def of(cls, model: PreTrainedModel, *, packed: bool) -> "CentredHead | None":
        """Return None for a model that does more than this layer to its logits, such as capping or scaling them."""
        layer, ids = model.get_output_embeddings(), torch.tensor([[1, 2]], device=model.device)
        direct = type(layer) is nn.Linear and torch.equal(layer(model.base_model(ids)[0]), model(ids).logits)
        return cls(layer.weight, layer.bias, packed=packed) if direct else None

    def __call__(self, x: Tensor, contexts: Sequence[Context]) -> Logits:
        """Take the contexts' wanted positions in order, and tell each context what was taken out."""
        if not len(x):
            return torch.empty(0, 0).numpy()
        offsets = (x @ self._mean).tolist()
        for context, end in zip(contexts, accumulate(context.wanted for context in contexts), strict=True):
            if context.wanted:
                context.logit_offset = offsets[end - 1]
        return self._linear(x).cpu().numpy()

"""The last layer: from hidden states to logits."""

from collections.abc import Sequence
from itertools import accumulate

from torch import Tensor

from antilang.engine.linear import Linear
from antilang.engine.models.interface import Context
from antilang.logits import Logits


class CentredHead:
    """Gives each position's logits less their mean.

    GPT-2's logits share an offset near -100, which softmax ignores but which costs float32 its last digits. Without
    it, the crowded bottom of the distribution keeps its true order.
    """

    def __init__(self, weight: Tensor, *, packed: bool) -> None:
        self._mean = weight.mean(dim=0)
        self._linear = Linear(weight - self._mean, None, packed=packed)

    def __call__(self, x: Tensor, contexts: Sequence[Context]) -> Logits:
        """Take the contexts' wanted positions in order, and tell each context what was taken out."""
        offsets = (x @ self._mean).tolist()
        for context, end in zip(contexts, accumulate(context.wanted for context in contexts), strict=True):
            if context.wanted:
                context.logit_offset = offsets[end - 1]
        return self._linear(x).cpu().numpy()

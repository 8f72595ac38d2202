"""An activation function whose result for a row does not depend on the other rows."""

import torch
from torch import Tensor, nn
from transformers.activations import ACT2CLS

ACTIVATIONS = {each[0] if isinstance(each, tuple) else each for each in ACT2CLS.values()}

_ONE_THREADS_WORK = 16384
"""torch gives up to this many numbers to a single thread."""

_WHOLE_VECTORS = 64


class SteadyActivation(nn.Module):
    """Stands in for an activation inside one of transformers' models.

    torch splits a large tensor among its threads, and rounds the few numbers after each thread's last whole vector
    differently. Which numbers those are would depend on the batch. So it gets pieces that it neither splits nor
    leaves such a rest of, or else one row at a time.
    """

    def __init__(self, activation: nn.Module) -> None:
        super().__init__()
        self._activation = activation

    def forward(self, x: Tensor) -> Tensor:
        width = x.shape[-1]
        rows = max(1, _ONE_THREADS_WORK // width) if width % _WHOLE_VECTORS == 0 else 1
        activate = self._activation.forward
        if x.numel() <= rows * width or not x.is_cpu:
            whole: Tensor = activate(x)
            return whole
        return torch.cat([*map(activate, torch.split(x.reshape(-1, width), rows))]).view(x.shape)

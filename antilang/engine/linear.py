"""A linear layer, packed for oneDNN where that is available."""

import platform
from typing import cast

import torch
from torch import Tensor
from torch.nn import functional


def can_pack(device: torch.device) -> bool:
    """Whether torch's private oneDNN operators can be used. Only on x86 are they known to keep float32."""
    return (
        device.type == "cpu"
        and platform.machine().lower() in ("x86_64", "amd64")
        and all(hasattr(torch.ops.mkldnn, name) for name in ("_reorder_linear_weight", "_linear_pointwise"))
    )


class Linear:
    """`x @ weight.T + bias`, then GELU if asked. It copies the weights, so the checkpoint can be closed."""

    def __init__(self, weight: Tensor, bias: Tensor | None, *, packed: bool, gelu: bool = False) -> None:
        self._packed = packed
        self._gelu = gelu
        self._bias = None if bias is None else bias.clone()
        self._pad = False
        if packed:
            self._weight = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), 2)
            # On some processors oneDNN rounds a lone row differently from one in a batch. There a lone row is
            # doubled, so that a seed gives the same tokens in any batch. Elsewhere that would only cost time.
            probe = torch.randn(2, weight.shape[1], generator=torch.Generator().manual_seed(0))
            self._pad = not torch.equal(self(probe[:1]), self(probe)[:1])
        else:
            self._weight = weight.clone(memory_format=torch.contiguous_format)

    def __call__(self, x: Tensor) -> Tensor:
        if not self._packed:
            y = functional.linear(x, self._weight, self._bias)
            return functional.gelu(y, approximate="tanh") if self._gelu else y
        if self._pad and len(x) == 1:
            return self(x.repeat(2, 1))[:1]
        after, variant = ("gelu", "tanh") if self._gelu else ("none", "")
        return cast("Tensor", torch.ops.mkldnn._linear_pointwise(x, self._weight, self._bias, after, [], variant))

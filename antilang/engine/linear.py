"""A linear layer, in the form that the chosen kernels read fastest. The arithmetic is always float32."""

import math
import mmap
from collections.abc import Callable
from contextlib import suppress
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from antilang.engine import kernels as native
from antilang.engine.kernels import Kernels

Linear = Callable[[Tensor], Tensor]
"""From (rows, inputs) to (rows, outputs)."""

_ROWS_AT_ONCE = 256
"""Weights are compared in pieces, so that loading needs no spare copy of a large matrix."""


def linear(
    weight: Tensor, bias: Tensor | None, kernels: Kernels, *, gelu: bool = False, centre: Tensor | None = None
) -> Linear:
    """Make `x @ (weight - centre).T + bias`, then GELU if asked. It copies the weights, so the checkpoint can close."""
    weight, bias = weight.detach(), None if bias is None else bias.detach().clone()
    if kernels is Kernels.NATIVE:
        return NativeLinear(weight, bias, gelu=gelu, centre=centre)
    if centre is not None:
        weight = weight - centre
    return (_onednn if kernels is Kernels.ONEDNN else _plain)(weight, bias, gelu=gelu)


class NativeLinear:
    """Holds the weights in panels for the C kernel, and in 16 bits if that loses nothing."""

    def __init__(self, weight: Tensor, bias: Tensor | None, *, gelu: bool, centre: Tensor | None) -> None:
        self._outputs, inputs = weight.shape
        self._width = width = native.module.PANEL
        self._panels = _allocate((math.ceil(self._outputs / width), inputs, width), _narrowest_exact(weight))
        whole, rest = divmod(self._outputs, width)
        self._panels.mT[:whole] = weight[: whole * width].reshape(whole, width, inputs)
        self._panels.mT[whole:, :rest] = weight[whole * width :]
        self._arrays = (
            # numpy has no bfloat16.
            (self._panels.view(torch.uint16) if self._panels.dtype is torch.bfloat16 else self._panels).numpy(),
            np.zeros(self._outputs, np.float32) if bias is None else bias.numpy(),
            np.empty(0, np.float32) if centre is None else centre.numpy(),
        )
        self._gelu = gelu

    def __call__(self, x: Tensor) -> Tensor:
        rows = np.ascontiguousarray(x.numpy())
        y = np.empty((len(rows), self._outputs), np.float32)
        native.module.linear(rows, *self._arrays, y, self._gelu)
        return torch.from_numpy(y)

    def __getitem__(self, ids: Tensor) -> Tensor:
        """Return rows of the weights, so that an output layer can also serve as the embeddings that it is tied to."""
        return self._panels[ids // self._width, :, ids % self._width].float()


class LinearModule(nn.Module):
    """Stands in for an `nn.Linear` inside one of transformers' models."""

    def __init__(self, layer: Linear) -> None:
        super().__init__()
        self._layer = layer

    def forward(self, x: Tensor) -> Tensor:
        return self._layer(x.reshape(-1, x.shape[-1])).view(*x.shape[:-1], -1)


def _allocate(shape: tuple[int, ...], dtype: torch.dtype) -> Tensor:
    """Ask for huge pages, which are read faster. On the heap, the gaps between matrices would also waste memory."""
    memory = mmap.mmap(-1, math.prod(shape) * dtype.itemsize, flags=mmap.MAP_PRIVATE)
    with suppress(OSError):  # Some kernels have none.
        memory.madvise(mmap.MADV_HUGEPAGE)
    return torch.frombuffer(memory, dtype=dtype).view(shape)


def _narrowest_exact(weight: Tensor) -> torch.dtype:
    if weight.dtype.itemsize == 2:
        return weight.dtype
    for dtype in torch.bfloat16, torch.float16:
        if all(torch.equal(rows.to(dtype).float(), rows) for rows in torch.split(weight, _ROWS_AT_ONCE)):
            return dtype
    return torch.float32


def _onednn(weight: Tensor, bias: Tensor | None, *, gelu: bool) -> Linear:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), 2)
    after, variant = ("gelu", "tanh") if gelu else ("none", "")

    def layer(x: Tensor) -> Tensor:
        return cast("Tensor", torch.ops.mkldnn._linear_pointwise(x, packed, bias, after, [], variant))

    # On some processors oneDNN rounds a lone row differently from one in a batch. There a lone row is doubled, so
    # that a seed gives the same tokens in any batch. Elsewhere that would only cost time.
    probe = torch.randn(2, weight.shape[1], generator=torch.Generator().manual_seed(0))
    if torch.equal(layer(probe[:1]), layer(probe)[:1]):
        return layer
    return lambda x: layer(x.repeat(2, 1))[:1] if len(x) == 1 else layer(x)


def _plain(weight: Tensor, bias: Tensor | None, *, gelu: bool) -> Linear:
    own = weight.clone(memory_format=torch.contiguous_format)

    def layer(x: Tensor) -> Tensor:
        y = functional.linear(x, own, bias)
        return functional.gelu(y, approximate="tanh") if gelu else y

    return layer

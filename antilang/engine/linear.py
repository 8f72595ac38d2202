"""A linear layer, in the form that the chosen kernels read fastest. The arithmetic is always float32."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from antilang.engine import kernels as native
from antilang.engine.kernels import Kernels

Product = Callable[[Tensor], Tensor]
"""A layer that takes only its input."""

_ROWS_AT_ONCE = 256
"""Weights are compared in pieces, so that loading needs no spare copy of a large matrix."""


class Linear(Protocol):
    """From (rows, inputs) to (rows, outputs)."""

    def __call__(self, x: Tensor, add_to: Tensor | None = None) -> Tensor:
        """Return the result, or add it to `add_to` in place and return that."""


@dataclass(frozen=True, slots=True)
class Norm:
    """A layer norm."""

    weight: Tensor
    bias: Tensor
    epsilon: float

    def __call__(self, x: Tensor) -> Tensor:
        return torch.layer_norm(x, self.weight.shape, self.weight, self.bias, self.epsilon)


def linear(
    weight: Tensor,
    bias: Tensor | None,
    kernels: Kernels,
    *,
    norm: Norm | None = None,
    gelu: bool = False,
    centre: Tensor | None = None,
) -> Linear:
    """Make `norm(x) @ (weight - centre).T + bias`, then GELU if asked. It copies the weights, so the file can close.

    A layer takes its neighbours in because the C kernels do them far sooner than a call to torch returns.
    """
    weight, bias = weight.detach(), None if bias is None else bias.detach().clone()
    if kernels is Kernels.NATIVE:
        return NativeLinear(weight, bias, norm=norm, gelu=gelu, centre=centre)
    if centre is not None:
        weight = weight - centre
    product = (_onednn if kernels is Kernels.ONEDNN else _plain)(weight, bias, gelu=gelu)

    def layer(x: Tensor, add_to: Tensor | None = None) -> Tensor:
        y = product(norm(x) if norm else x)
        return y if add_to is None else add_to.add_(y)

    return layer


class NativeLinear:
    """Holds the weights in panels for the C kernel, and in 16 bits if that loses nothing."""

    def __init__(
        self,
        weight: Tensor,
        bias: Tensor | None = None,
        *,
        norm: Norm | None = None,
        gelu: bool = False,
        centre: Tensor | None = None,
    ) -> None:
        self._outputs, inputs = weight.shape
        self._width = width = native.module.PANEL
        self._panels = native.allocate((math.ceil(self._outputs / width), inputs, width), _narrowest_exact(weight))
        whole, rest = divmod(self._outputs, width)
        self._panels.mT[:whole] = weight[: whole * width].reshape(whole, width, inputs)
        self._panels.mT[whole:, :rest] = weight[whole * width :]
        self._arrays = (
            # numpy has no bfloat16.
            (self._panels.view(torch.uint16) if self._panels.dtype is torch.bfloat16 else self._panels).numpy(),
            np.zeros(self._outputs, np.float32) if bias is None else bias.numpy(),
            np.empty(0, np.float32) if centre is None else centre.numpy(),
        )
        self._norm = norm and (norm.weight.numpy(), norm.bias.numpy(), norm.epsilon)
        self._gelu = gelu

    def __call__(self, x: Tensor, add_to: Tensor | None = None) -> Tensor:
        rows = np.ascontiguousarray(x.numpy())
        if self._norm:
            raw, rows = rows, np.empty_like(rows)
            native.module.normalise(raw, rows, *self._norm)
        y = np.empty((len(rows), self._outputs), np.float32) if add_to is None else add_to.numpy()
        native.module.linear(rows, *self._arrays, y, self._gelu, add_to is not None)
        return torch.from_numpy(y) if add_to is None else add_to

    def __getitem__(self, ids: Tensor) -> Tensor:
        """Return rows of the weights, so that an output layer can also serve as the embeddings that it is tied to."""
        return self._panels[ids // self._width, :, ids % self._width].float()


class LinearModule(nn.Module):
    """Stands in for an `nn.Linear` inside one of transformers' models."""

    def __init__(self, layer: Product) -> None:
        super().__init__()
        self._layer = layer

    def forward(self, x: Tensor) -> Tensor:
        return self._layer(x.reshape(-1, x.shape[-1])).view(*x.shape[:-1], -1)


class EmbeddingModule(nn.Embedding):
    """Stands in for an `nn.Embedding` inside one of transformers' models. Its own `weight` is empty."""

    def __init__(self, rows: NativeLinear) -> None:
        super().__init__(0, 0)
        self.rows = rows

    def forward(self, ids: Tensor) -> Tensor:
        return self.rows[ids]


def _narrowest_exact(weight: Tensor) -> torch.dtype:
    if weight.dtype.itemsize == 2:
        return weight.dtype
    for dtype in torch.bfloat16, torch.float16:
        if all(torch.equal(rows.to(dtype).float(), rows) for rows in torch.split(weight, _ROWS_AT_ONCE)):
            return dtype
    return torch.float32


def _onednn(weight: Tensor, bias: Tensor | None, *, gelu: bool) -> Product:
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


def _plain(weight: Tensor, bias: Tensor | None, *, gelu: bool) -> Product:
    own = weight.clone(memory_format=torch.contiguous_format)

    def layer(x: Tensor) -> Tensor:
        y = functional.linear(x, own, bias)
        return functional.gelu(y, approximate="tanh") if gelu else y

    return layer

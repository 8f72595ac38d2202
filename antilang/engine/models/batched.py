"""Any family, on transformers' own layers, with our batching, caches and linear layers.

A step's tokens go through the model as one flat row. Only attention must tell the sequences apart, and transformers
lets us supply that.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, cast

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, PreTrainedModel

from antilang.engine.kernels import Kernels
from antilang.engine.linear import EmbeddingModule, LinearModule, NativeLinear, linear
from antilang.engine.models.activation import ACTIVATIONS, SteadyActivation
from antilang.engine.models.attention import Attention, LayerCache
from antilang.engine.models.head import CentredHead, Embeddings
from antilang.engine.models.interface import Context
from antilang.engine.models.steps import flatten
from antilang.logits import Logits

_ATTENTION = "antilang"

_HARMLESS_OPTIONS = frozenset({"dropout", "position_ids", "cache_position", "use_cache", "is_causal", "logits_to_keep"})


class UnsupportedError(Exception):
    """The model has a feature that this path does not handle."""


@dataclass(slots=True)
class _Step:
    kernels: Kernels
    contexts: Sequence[Context]
    windows: list[int | None] = field(default_factory=list)
    """One for each attention layer that has run."""
    bytes_per_token: int = 0


_step: ContextVar[_Step] = ContextVar("step")


class BatchedTransformer:
    """It takes the model over, and changes it in place."""

    def __init__(self, model: PreTrainedModel, context_length: int, kernels: Kernels) -> None:
        self._model: Any = model
        self._kernels = kernels
        self._head = CentredHead.of(model, kernels)
        self.embeddings = self._hold_embeddings_once()
        if self._head:
            self._model.set_output_embeddings(nn.Identity())
        for module in list(model.modules()):
            for name, child in module.named_children():
                if type(child) is nn.Linear:
                    setattr(module, name, LinearModule(linear(child.weight, child.bias, kernels)))
                elif type(child) in ACTIVATIONS:
                    setattr(module, name, SteadyActivation(child))
        model.set_attn_implementation(_ATTENTION)
        first = _Step(kernels, [Context([0], 1, end=1, wanted=1)])
        self._run(first)
        _require_known_attention(model, first.windows, context_length)
        self.cache_bytes_per_token = first.bytes_per_token

    def forward(self, contexts: Sequence[Context]) -> Logits:
        return self._run(_Step(self._kernels, contexts))

    def _hold_embeddings_once(self) -> Embeddings:
        """Share them with the output layer if they are tied, and else keep them as narrow as they were published."""
        layer = self._model.get_input_embeddings()
        if self._kernels is not Kernels.NATIVE or type(layer) is not nn.Embedding:
            return cast("Tensor", layer.weight)
        tied = layer.weight is self._model.get_output_embeddings().weight
        rows = (self._head.embeddings if self._head and tied else None) or NativeLinear(layer.weight)
        self._model.set_input_embeddings(EmbeddingModule(rows))
        return rows

    @torch.inference_mode()
    def _run(self, step: _Step) -> Logits:
        ids, positions, wanted = flatten(step.contexts)
        device = self._model.get_input_embeddings().weight.device
        inputs = {
            "input_ids": torch.tensor([ids], device=device),
            "position_ids": torch.tensor([positions], device=device),
        }
        token = _step.set(step)
        try:
            if self._head:
                return self._head(self._model.base_model(**inputs, use_cache=False)[0][0, wanted], step.contexts)
            keep = torch.tensor(wanted or [0], device=device)
            logits: Logits = self._model(**inputs, use_cache=False, logits_to_keep=keep).logits[0].cpu().numpy()
            return logits[: len(wanted)]
        finally:
            _step.reset(token)


def _attend(
    _module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float | None = None,
    sliding_window: int | None = None,
    softcap: float | None = None,
    **options: object,
) -> tuple[Tensor, None]:
    """Let each sequence attend over its own cache. The tensors are (1, head, token, channel)."""
    unknown = [
        name for name in options.keys() - _HARMLESS_OPTIONS if options[name] is not None and options[name] is not False
    ]
    if unknown or attention_mask is not None:
        raise UnsupportedError(f"its attention uses {', '.join(unknown) or 'a mask of its own'}")
    step = _step.get()
    layer, scale = len(step.windows), query.shape[-1] ** -0.5 if scaling is None else scaling
    step.windows.append(sliding_window)
    step.bytes_per_token += (key.nbytes + value.nbytes) // key.shape[2]

    caches = []
    for context in step.contexts:
        context.cache = cache = cast("list[LayerCache]", context.cache or [])
        if len(cache) == layer:
            cache.append(LayerCache(_new_cache(key, context.capacity), _new_cache(value, context.capacity)))
        caches.append(cache[layer])
    attention = Attention(step.kernels, scale, sliding_window, softcap)
    query, key, value = (each[0].transpose(0, 1) for each in (query, key, value))
    return attention(query, key, value, step.contexts, caches)[None], None


AttentionInterface.register(_ATTENTION, _attend)


def _new_cache(like: Tensor, capacity: int) -> Tensor:
    return like.new_empty(like.shape[1], capacity, like.shape[3])


def _require_known_attention(model: PreTrainedModel, windows: list[int | None], context_length: int) -> None:
    """Refuse what only a long text would show: a window or chunk that the config has, but attention was not told of."""
    config = model.config.get_text_config()
    if len(windows) != config.num_hidden_layers:
        raise UnsupportedError("not all of its layers use an attention that can be replaced")
    window = getattr(config, "sliding_window", None) or context_length
    kinds = getattr(config, "layer_types", None) or ["sliding_attention"] * len(windows)
    for kind, told in zip(kinds, windows, strict=True):
        if kind not in ("full_attention", "sliding_attention"):
            raise UnsupportedError(f"it has layers of {kind}")
        expected = window if kind == "sliding_attention" else context_length
        if min(told or context_length, context_length) != min(expected, context_length):
            raise UnsupportedError("its sliding window is applied only through a mask")

"""The ready-made classifier behind the screen: Unitary's `toxic-bert`. Importing this imports torch."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from antilang.engine.hub import fetch
from antilang.engine.kernels import Kernels, available
from antilang.engine.linear import LinearModule, Product, linear

NAME = "unitary/toxic-bert"


def _half_linear(layer: nn.Linear, scratch: Tensor) -> Product:
    """Hold the weights in 16 bits and compute in 32. That halves the memory, and hardly moves a score."""
    weight, bias = layer.weight.detach().half(), layer.bias.detach()
    if Kernels.NATIVE in available(weight.device):
        return linear(weight, bias, Kernels.NATIVE)
    widened = scratch[: weight.numel()].view(weight.shape)
    return lambda x: nn.functional.linear(x, widened.copy_(weight), bias)


class ToxicBert:
    """Making one loads the model, and downloads it the first time. Call it from one thread only."""

    def __init__(self) -> None:
        self._tokenizer, self._model = fetch(NAME, _load)
        # Every tensor is copied, so that the checkpoint does not stay mapped in memory.
        for parameter in self._model.parameters():
            if parameter.dim() == 1:
                parameter.data = parameter.data.clone()
        config = self._model.config
        scratch = torch.empty(config.hidden_size * config.intermediate_size)  # One for all layers: it stays in cache.
        for module in list(self._model.modules()):
            if isinstance(module, nn.Embedding):
                module.weight.data = module.weight.data.half()
                module.register_forward_hook(lambda _module, _ids, rows: rows.float())
            for name, child in module.named_children():
                if isinstance(child, nn.Linear):
                    setattr(module, name, LinearModule(_half_linear(child, scratch)))
        # The score is read from the first token alone, so the last layer's MLP need not run on the others.
        last_attention = self._model.bert.encoder.layer[-1].attention
        last_attention.register_forward_hook(lambda _module, _inputs, outputs: (outputs[0][:, :1], *outputs[1:]))

    @torch.inference_mode()
    def __call__(self, passages: Sequence[str]) -> list[float]:
        """Give each passage its `toxic` score, from 0 to 1."""
        logits = self._model(**self._tokenizer(list(passages), padding=True, return_tensors="pt")).logits
        scores: list[float] = logits[:, self._model.config.label2id["toxic"]].sigmoid().tolist()
        return scores


def _load(local: bool) -> tuple[Any, Any]:
    model = AutoModelForSequenceClassification.from_pretrained(NAME, dtype=torch.float32, local_files_only=local)
    return AutoTokenizer.from_pretrained(NAME, local_files_only=local), model

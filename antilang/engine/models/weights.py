"""Arrange a GPT-2 or GPT-Neo checkpoint's weights for our decoder."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor
from transformers import PreTrainedConfig

from antilang.engine.kernels import Kernels
from antilang.engine.linear import Linear, Norm, linear
from antilang.engine.models.attention import Attention
from antilang.engine.models.decoder import Block, Decoder
from antilang.engine.models.head import CentredHead


def fits_decoder(config: PreTrainedConfig) -> bool:
    is_ours = config.model_type in ("gpt2", "gpt_neo")
    return is_ours and config.activation_function in ("gelu_new", "gelu_pytorch_tanh", "gelu_fast")


def build_decoder(
    config: PreTrainedConfig, open_weights: Callable[[], Mapping[str, Tensor]], device: torch.device, kernels: Kernels
) -> Decoder:
    """Copy a checkpoint into a decoder.

    A checkpoint is mapped into memory, and what was read of it stays there until it is closed. So it is opened
    once for the blocks and once for the rest, and never lies in memory whole beside its copy.
    """
    reader = _Reader(config, open_weights(), device, kernels)
    blocks = tuple(reader.block(layer) for layer in range(config.num_hidden_layers))
    reader = _Reader(config, open_weights(), device, kernels)
    final_norm = reader.norm("transformer.ln_f")
    positions = reader.copy("transformer.wpe.weight")
    head = CentredHead(reader.read("lm_head.weight"), None, kernels)
    # Whatever the config says about tying, transformers has already decided what the output layer holds.
    tokens = (head.embeddings if reader.is_tied else None) or reader.copy("transformer.wte.weight")
    return Decoder(tokens, positions, blocks, config.num_attention_heads, final_norm, head, kernels)


class _Reader:
    """GPT-2 stores its linear weights transposed. GPT-Neo has separate q, k and v, no scaling, and windows."""

    def __init__(
        self, config: PreTrainedConfig, weights: Mapping[str, Tensor], device: torch.device, kernels: Kernels
    ) -> None:
        self._config = config
        self._weights = weights
        self._device = device
        self._kernels = kernels
        self._neo = config.model_type == "gpt_neo"

    @property
    def is_tied(self) -> bool:
        return self._weights["lm_head.weight"].data_ptr() == self._weights["transformer.wte.weight"].data_ptr()

    def read(self, name: str) -> Tensor:
        return self._weights[name].to(self._device)

    def copy(self, name: str) -> Tensor:
        return self._weights[name].to(self._device, copy=True)

    def norm(self, name: str) -> Norm:
        return Norm(self.copy(f"{name}.weight"), self.copy(f"{name}.bias"), self._config.layer_norm_epsilon)

    def linear(self, name: str, *, norm: Norm | None = None, gelu: bool = False) -> Linear:
        weight = self.read(f"{name}.weight")
        bias = self.copy(f"{name}.bias")
        return linear(weight if self._neo else weight.T, bias, self._kernels, norm=norm, gelu=gelu)

    def block(self, layer: int) -> Block:
        config, name = self._config, f"transformer.h.{layer}"
        norm = self.norm(f"{name}.ln_1")
        if self._neo:
            joined = torch.cat([self._weights[f"{name}.attn.attention.{part}_proj.weight"] for part in "qkv"])
            qkv = linear(joined.to(self._device), None, self._kernels, norm=norm)
            out = self.linear(f"{name}.attn.attention.out_proj")
            scale = 1.0
            window = config.window_size if config.attention_layers[layer] == "local" else None
        else:
            qkv, out = self.linear(f"{name}.attn.c_attn", norm=norm), self.linear(f"{name}.attn.c_proj")
            scale = (config.hidden_size // config.num_attention_heads) ** -0.5 if config.scale_attn_weights else 1.0
            scale /= layer + 1 if config.scale_attn_by_inverse_layer_idx else 1
            window = None
        return Block(
            qkv=qkv,
            attention=Attention(self._kernels, scale, window),
            attention_out=out,
            mlp_in=self.linear(f"{name}.mlp.c_fc", norm=self.norm(f"{name}.ln_2"), gelu=True),
            mlp_out=self.linear(f"{name}.mlp.c_proj"),
        )

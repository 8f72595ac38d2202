"""A GPT-2 or GPT-Neo checkpoint: transformers fetches and reads it, and our decoder runs it."""

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import Any

import joblib
import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedConfig

from antilang.engine.hub import fetch
from antilang.engine.linear import can_pack
from antilang.engine.models.decoder import Decoder
from antilang.engine.models.interface import Context
from antilang.engine.models.weights import build_decoder, undertrained_distances
from antilang.engine.tokenizer import load_tokenizer, token_pieces
from antilang.errors import UserError
from antilang.logits import Logits
from antilang.model_info import ModelInfo
from antilang.settings import EngineSettings

_GPT2_VOCABULARY = "80fc72dae333882a37b202858853685b0232e9dd624396c1024fb93536a62a83"
"""The SHA-256 of GPT-2's tokens, joined by NULs."""


class PretrainedModel:
    """A checkpoint's tokenizer joined to our decoder."""

    def __init__(self, info: ModelInfo, tokenizer: Tokenizer, decoder: Decoder) -> None:
        self.info = info
        self.cache_bytes_per_token = decoder.cache_bytes_per_token
        self._tokenizer = tokenizer
        self._decoder = decoder

    def encode(self, text: str) -> list[tuple[int, bytes]]:
        return [(i, self.info.pieces[i]) for i in self._tokenizer.encode(text, add_special_tokens=False).ids]

    def forward(self, contexts: Sequence[Context]) -> Logits:
        return self._decoder.forward(contexts)

    @torch.inference_mode()
    def neighbours(self, token_id: int, count: int) -> list[int]:
        embeddings = self._decoder.token_embeddings[: self.info.size]
        similarity = embeddings @ embeddings[token_id] / embeddings.norm(dim=1).clamp(min=1e-12)
        similarity[token_id] = -torch.inf
        nearest: list[int] = similarity.topk(count).indices.tolist()
        return nearest


def load_pretrained(source: str, name: str, settings: EngineSettings) -> PretrainedModel:
    """Load a folder or a hub id."""
    device = _prepare_torch(settings)
    shape, tokenizer = fetch(source, lambda local: _open(source, local=local))
    open_weights = partial(_weights, source, shape, local=True)
    pieces = token_pieces(tokenizer, shape.vocab_size)
    is_gpt2 = hashlib.sha256(b"\0".join(pieces)).hexdigest() == _GPT2_VOCABULARY
    info = ModelInfo(
        name=name,
        context_length=shape.max_position_embeddings,
        size=len(pieces),
        end_id=shape.eos_token_id if shape.eos_token_id in range(len(pieces)) else None,
        counts_words=False,
        pieces=pieces,
        undertrained=undertrained_distances(open_weights()["lm_head.weight"]) if is_gpt2 else (),
    )
    return PretrainedModel(info, tokenizer, build_decoder(shape, open_weights, device, can_pack(device)))


def _prepare_torch(settings: EngineSettings) -> torch.device:
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise UserError('The config asks for device "cuda", but torch finds no CUDA device.')
    # torch counts the host's cores. joblib also knows a container's quota.
    torch.set_num_threads(settings.threads or min(torch.get_num_threads(), joblib.cpu_count()))
    # No TF32: the least likely tokens lie so close together that less precision reorders them.
    torch.set_float32_matmul_precision("highest")
    return torch.device("cuda" if settings.device != "cpu" and torch.cuda.is_available() else "cpu")


def _open(source: str, *, local: bool) -> tuple[PreTrainedConfig, Tokenizer]:
    """See that every part of the checkpoint is on disk and can run here, the small parts first."""
    shape = AutoConfig.from_pretrained(source, local_files_only=local, trust_remote_code=False)
    if shape.model_type not in ("gpt2", "gpt_neo"):
        raise UserError(f"{source} is a {shape.model_type} model. Only the GPT-2 and GPT-Neo families run here.")
    if shape.activation_function not in ("gelu_new", "gelu_pytorch_tanh", "gelu_fast"):
        raise UserError(f"{source} uses the activation {shape.activation_function}. Only GPT-2's GELU runs here.")
    tokenizer = load_tokenizer(source, shape.vocab_size, local=local)
    _weights(source, shape, local=local)
    return shape, tokenizer


def _weights(source: str, shape: PreTrainedConfig, *, local: bool) -> dict[str, torch.Tensor]:
    loaded: Any = AutoModelForCausalLM.from_pretrained(
        source, config=shape, dtype=torch.float32, local_files_only=local, output_loading_info=True
    )
    model, report = loaded
    if report["missing_keys"]:
        raise UserError(f"{source} lacks weights, such as {min(report['missing_keys'])}.")
    return dict(model.state_dict())

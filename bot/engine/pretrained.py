"""A GPT-2 or GPT-Neo checkpoint: transformers fetches and reads it, and our decoder runs it."""

import hashlib
import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
import transformers
from tokenizers import Tokenizer
from tokenizers.decoders import ByteLevel
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PreTrainedConfig
from transformers.convert_slow_tokenizer import bytes_to_unicode

from bot.config import Config
from bot.engine.decoder import Decoder
from bot.engine.linear import can_pack
from bot.engine.model import Context, Logits
from bot.engine.weights import build_decoder, undertrained_distances
from bot.errors import UserError
from bot.types import Backoff, ModelInfo

log = logging.getLogger(__name__)

_GPT2_VOCABULARY = "80fc72dae333882a37b202858853685b0232e9dd624396c1024fb93536a62a83"
"""The SHA-256 of GPT-2's tokens, joined by NULs."""


class PretrainedModel:
    def __init__(self, info: ModelInfo, tokenizer: Tokenizer, decoder: Decoder) -> None:
        self.info = info
        self.cache_bytes_per_token = decoder.cache_bytes_per_token
        self._tokenizer = tokenizer
        self._decoder = decoder

    def encode(self, text: str) -> list[tuple[int, bytes]]:
        return [(i, self.info.pieces[i]) for i in self._tokenizer.encode(text, add_special_tokens=False).ids]

    def forward(self, contexts: Sequence[Context]) -> Logits:
        return self._decoder.forward(contexts)

    def backoff(self, ids: Sequence[int], position: int) -> Backoff:
        return Backoff.NONE


def load_pretrained(source: str, name: str, config: Config) -> PretrainedModel:
    """Load a folder or a hub id. The cache is tried first, so a cached model needs no network."""
    device = _prepare_torch(config)
    transformers.logging.set_verbosity_error()
    try:
        try:
            shape, tokenizer = _fetch(source, local=True)
        except OSError:
            if Path(source).is_dir():
                raise
            _ask_hub(source)
            log.info("Downloading %s. This happens once.", source)
            shape, tokenizer = _fetch(source, local=False)
    except UserError:
        raise
    except Exception as error:
        # The libraries behind transformers share no base class for a damaged file or a broken download.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise UserError(f"Cannot load the model {source}: {reason}") from error

    open_weights = partial(_weights, source, shape, local=True)
    pieces = _pieces(tokenizer, shape.vocab_size)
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


def _prepare_torch(config: Config) -> torch.device:
    if config.device == "cuda" and not torch.cuda.is_available():
        raise UserError('The config asks for device "cuda", but torch finds no CUDA device.')
    if config.threads:
        torch.set_num_threads(config.threads)
    # No TF32: the least likely tokens lie so close together that less precision reorders them.
    torch.set_float32_matmul_precision("highest")
    return torch.device("cuda" if config.device != "cpu" and torch.cuda.is_available() else "cpu")


def _ask_hub(source: str) -> None:
    """Ask once whether the model is there. A download would retry for minutes before it said."""
    try:
        huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(source, "config.json"), timeout=10)
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            raise UserError(f"There is no model {source}: it is neither a folder nor on Hugging Face.") from error
        raise UserError(f"The model {source} is not cached yet, and Hugging Face cannot be reached.") from error


def _fetch(source: str, *, local: bool) -> tuple[PreTrainedConfig, Tokenizer]:
    """See that every part of the checkpoint is on disk and can run here, the small parts first."""
    shape = AutoConfig.from_pretrained(source, local_files_only=local, trust_remote_code=False)
    if shape.model_type not in ("gpt2", "gpt_neo"):
        raise UserError(f"{source} is a {shape.model_type} model. Only the GPT-2 and GPT-Neo families run here.")
    if shape.activation_function not in ("gelu_new", "gelu_pytorch_tanh", "gelu_fast"):
        raise UserError(f"{source} uses the activation {shape.activation_function}. Only GPT-2's GELU runs here.")

    tokenizer = AutoTokenizer.from_pretrained(source, local_files_only=local, trust_remote_code=False).backend_tokenizer
    if tokenizer.get_vocab_size() < 256:
        raise OSError("its tokenizer files are missing.")
    if not isinstance(tokenizer.decoder, ByteLevel) or tokenizer.get_vocab_size() > shape.vocab_size:
        raise UserError(f"{source} needs a byte-level tokenizer, like GPT-2's, that fits its embeddings.")
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # A typed "<|endoftext|>" stays text.
    _weights(source, shape, local=local)
    return shape, tokenizer


def _weights(source: str, shape: PreTrainedConfig, *, local: bool) -> dict[str, torch.Tensor]:
    # The bar is for downloads; mapping a file is over at once.
    if local:
        transformers.logging.disable_progress_bar()
    else:
        transformers.logging.enable_progress_bar()
    loaded: Any = AutoModelForCausalLM.from_pretrained(
        source, config=shape, dtype=torch.float32, local_files_only=local, output_loading_info=True
    )
    model, report = loaded
    if report["missing_keys"]:
        raise UserError(f"{source} lacks weights, such as {min(report['missing_keys'])}.")
    return dict(model.state_dict())


def _pieces(tokenizer: Tokenizer, size: int) -> tuple[bytes, ...]:
    """Recover each token's bytes by inverting GPT-2's byte-to-character table."""
    byte_of = {character: byte for byte, character in bytes_to_unicode().items()}
    pieces = [f"<|{i}|>".encode() for i in range(size)]
    for token, i in tokenizer.get_vocab().items():
        pieces[i] = bytes(map(byte_of.__getitem__, token)) if set(token) <= byte_of.keys() else token.encode()
    return tuple(pieces)

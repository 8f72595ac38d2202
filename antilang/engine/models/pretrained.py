"""A checkpoint of any causal model: its vocabulary, joined to the fastest way to run it that is exact."""

import logging
import re
from collections.abc import Callable, Sequence
from typing import cast

import joblib
import torch
from torch import Tensor
from transformers import PreTrainedConfig, PreTrainedModel

from antilang.engine.checkpoint import open_config, open_model, release_freed_memory, require_memory
from antilang.engine.hub import fetch
from antilang.engine.kernels import choose
from antilang.engine.models.batched import BatchedTransformer
from antilang.engine.models.check import Check
from antilang.engine.models.head import Embeddings
from antilang.engine.models.interface import Context, Network
from antilang.engine.models.plain import PlainTransformer
from antilang.engine.models.weights import build_decoder, fits_decoder
from antilang.engine.tokenizer import Vocabulary
from antilang.errors import UserError
from antilang.logits import Logits
from antilang.model_info import ModelInfo
from antilang.settings import EngineSettings

log = logging.getLogger(__name__)

LONGEST_CONTEXT = 4096
"""Many models allow far more, but on a CPU one such text would take everyone's memory and minutes."""

_NEIGHBOURS = 5

_NEVER_USED = re.compile(rb"[\xf5-\xff]|<unused\d+>|<\|reserved_special_token_\d+\|>")
"""Bytes that never occur in UTF-8, and tokens that were set aside."""


class PretrainedModel:
    """A checkpoint, ready for the engine."""

    def __init__(self, info: ModelInfo, vocabulary: Vocabulary, network: Network, embeddings: Embeddings) -> None:
        self.info = info
        self.cache_bytes_per_token = network.cache_bytes_per_token
        self.prefix_ids = vocabulary.prefix_ids
        self._vocabulary = vocabulary
        self._network = network
        self._embeddings = embeddings

    def encode(self, text: str, *, continuing: bool = False) -> list[tuple[int, bytes]]:
        return self._vocabulary.encode(text, continuing=continuing)

    def forward(self, contexts: Sequence[Context]) -> Logits:
        return self._network.forward(contexts)

    @torch.inference_mode()
    def neighbours(self, token_id: int) -> list[int]:
        own = self._embeddings[torch.tensor([token_id])][0]
        pieces = (self._embeddings[ids] for ids in torch.split(torch.arange(self.info.size), 1024))
        similarity = torch.cat([rows @ own / rows.norm(dim=1).clamp(min=1e-12) for rows in pieces])
        similarity[token_id] = -torch.inf
        nearest: list[int] = similarity.topk(_NEIGHBOURS).indices.tolist()
        return nearest


def load_pretrained(source: str, name: str, settings: EngineSettings) -> PretrainedModel:
    """Load a folder or a hub id."""
    device = _prepare_torch(settings)

    def open_all(local: bool) -> tuple[PreTrainedConfig, Vocabulary, ModelInfo, Check]:
        """See that every part is on disk and can run here, the small parts first."""
        config = open_config(source, local=local)
        require_memory(source, config, device)
        rows = config.get_text_config().vocab_size
        vocabulary = Vocabulary(source, rows, local=local, special_tokens=settings.special_tokens)
        model = open_model(source, local=local)
        return config, vocabulary, _describe(name, model, vocabulary), Check(model, vocabulary.size)

    config, vocabulary, info, check = fetch(source, open_all)
    network, embeddings = _fastest_exact(info, config, lambda: open_model(source, local=True), check, device)
    release_freed_memory()
    return PretrainedModel(info, vocabulary, network, embeddings)


def _fastest_exact(
    info: ModelInfo, config: PreTrainedConfig, reopen: Callable[[], PreTrainedModel], check: Check, device: torch.device
) -> tuple[Network, Embeddings]:
    """Return a network that passes the check, and the model's input embeddings."""
    try:
        return _fast(info, config, reopen, check, device)
    except Exception as error:  # noqa: BLE001
        # Another family's code can fail in any way, and then it just runs more slowly.
        reason = str(error).partition("\n")[0]
        log.warning("%s runs on the slower plain path, one request at a time: %s.", info.label, reason.rstrip("."))

    model = torch.nn.Module.to(reopen(), device)
    network = PlainTransformer(model, cached=True)
    try:
        check.require_agreement(network)
    except Exception:  # noqa: BLE001
        log.warning("%s also cannot keep a cache, so each token takes longer than the last.", info.label)
        network = PlainTransformer(model, cached=False)
    return network, cast("Tensor", model.get_input_embeddings().weight)


def _fast(
    info: ModelInfo, config: PreTrainedConfig, reopen: Callable[[], PreTrainedModel], check: Check, device: torch.device
) -> tuple[Network, Embeddings]:
    kernels = choose(device)
    if fits_decoder(config):
        decoder = build_decoder(config, lambda: reopen().state_dict(), device, kernels)
        check.require_agreement(decoder)
        return decoder, decoder.token_embeddings
    batched = BatchedTransformer(torch.nn.Module.to(reopen(), device), info.context_length, kernels)
    check.require_agreement(batched)
    return batched, batched.embeddings


def _describe(name: str, model: PreTrainedModel, vocabulary: Vocabulary) -> ModelInfo:
    config = model.config.get_text_config()
    declaring = config, getattr(model, "generation_config", None)
    end_ids = vocabulary.end_ids(getattr(each, "eos_token_id", None) for each in declaring)
    return ModelInfo(
        name=name,
        context_length=_context_length(config),
        size=vocabulary.size,
        start_id=vocabulary.start_id((getattr(each, "bos_token_id", None) for each in declaring), end_ids),
        end_ids=end_ids,
        counts_words=False,
        pieces=vocabulary.pieces,
        undertrained=_undertrained_distances(cast("Tensor", model.get_output_embeddings().weight), vocabulary),
    )


def _context_length(config: PreTrainedConfig) -> int:
    own: int = getattr(config, "max_position_embeddings", None) or getattr(config, "max_seq_len", LONGEST_CONTEXT)
    if fits_decoder(config):
        return own
    rope = getattr(config, "rope_parameters", None) or {}
    # Past this length, LongRoPE moves every position at once, so a step would depend on the longest text in it.
    steady = rope.get("original_max_position_embeddings", own) if rope.get("rope_type") == "longrope" else own
    return int(min(own, steady, LONGEST_CONTEXT)) if own > 0 else LONGEST_CONTEXT


def _undertrained_distances(output: Tensor, vocabulary: Vocabulary) -> tuple[float, ...]:
    """Give each output embedding's cosine distance from the mean of those that were never the right answer.

    The indicator is Land and Bartolo's ("Fishing for Magikarp", arXiv 2405.05417). Where the vocabulary has no such
    token, rows of padding serve, since they are no token at all.
    """
    never_used = [i for i, piece in enumerate(vocabulary.pieces[: vocabulary.size]) if _NEVER_USED.fullmatch(piece)]
    unused = output[never_used or slice(vocabulary.size, None)].mean(dim=0)
    tokens = output[: vocabulary.size]
    distances = 1 - tokens @ unused / (tokens.norm(dim=1) * unused.norm()).clamp(min=1e-30)
    return tuple(distances.tolist()) if unused.norm() > 0 else ()


def _prepare_torch(settings: EngineSettings) -> torch.device:
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise UserError('The config asks for device "cuda", but torch finds no CUDA device.')
    # torch counts the host's cores. joblib also knows a container's quota.
    torch.set_num_threads(settings.threads or min(torch.get_num_threads(), joblib.cpu_count()))
    # No TF32: the least likely tokens lie so close together that less precision reorders them.
    torch.set_float32_matmul_precision("highest")
    return torch.device("cuda" if settings.device != "cpu" and torch.cuda.is_available() else "cpu")

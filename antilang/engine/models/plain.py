"""The slow path: transformers runs each sequence by itself, exactly as it would for anyone."""

import inspect
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import torch
from transformers import PreTrainedModel

from antilang.engine.models.interface import Context
from antilang.logits import Logits


class PlainTransformer:
    """With `cached`, it keeps transformers' own cache between steps. Without, it runs the whole text at each."""

    def __init__(self, model: PreTrainedModel, *, cached: bool) -> None:
        self._model: Any = model
        self._cached = cached
        self._can_skip_logits = "logits_to_keep" in inspect.signature(model.forward).parameters
        config = model.config.get_text_config()
        self.cache_bytes_per_token = 2 * 4 * config.num_hidden_layers * config.hidden_size

    @torch.inference_mode()
    def forward(self, contexts: Sequence[Context]) -> Logits:
        rows = [self._step(context) for context in contexts if self._cached or context.wanted]
        return np.concatenate(rows) if rows else np.empty((0, 0), dtype=np.float32)

    def _step(self, context: Context) -> Logits:
        # transformers' caches cannot all be cut back, so one that is ahead of a resumed text is dropped.
        seen, cache = cast("tuple[int, object]", context.cache or (0, None))
        if seen != context.start:
            seen, cache = 0, None
        options: dict[str, object] = {"past_key_values": cache} if self._cached else {}
        if self._can_skip_logits:
            options["logits_to_keep"] = context.wanted or 1
        ids = torch.tensor([context.ids[seen : context.end]], device=self._model.device)
        output = self._model(input_ids=ids, use_cache=self._cached, **options)
        if self._cached:
            context.cache = context.end, output.past_key_values
        logits: Logits = output.logits[0].cpu().numpy()
        return logits[len(logits) - context.wanted :]

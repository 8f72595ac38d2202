"""The check at load: does a faster way to run a model give what plain transformers gives?"""

import random

import numpy as np
import torch
from transformers import PreTrainedModel

from antilang.engine.models.batched import UnsupportedError
from antilang.engine.models.interface import Context, Network
from antilang.logits import log_softmax

_STEPS = ((6, 3, 1, 1), (1, 1, 4))
"""How many tokens each of two sequences takes at each step, so that prefill and decode meet in one batch."""

_TOLERANCE = 1e-3
_FLOAT32_ERROR = 5e-5
"""For each unit of the largest logit. Pythia's lie near 800, where transformers' own rounding passes the tolerance."""


class Check:
    """Making one runs the model on a short batch, and remembers its log-probabilities."""

    @torch.inference_mode()
    def __init__(self, model: PreTrainedModel, size: int) -> None:
        chance = random.Random(0)
        self._texts = [[chance.randrange(size) for _ in range(sum(steps))] for steps in _STEPS]
        logits = [
            model(input_ids=torch.tensor([ids], device=model.device), use_cache=False).logits[0] for ids in self._texts
        ]
        self._expected = [rows.log_softmax(dim=-1).cpu().numpy() for rows in logits]
        self._tolerance = _TOLERANCE + _FLOAT32_ERROR * max(rows.abs().max().item() for rows in logits)

    def require_agreement(self, network: Network) -> None:
        contexts = [Context(ids, len(ids)) for ids in self._texts]
        for number in range(max(map(len, _STEPS))):
            batch = [
                (c, steps[number], e)
                for c, steps, e in zip(contexts, _STEPS, self._expected, strict=True)
                if number < len(steps)
            ]
            for context, size, _ in batch:
                context.start, context.end, context.wanted = context.end, context.end + size, size
            got = np.stack([*map(log_softmax, network.forward([context for context, _, _ in batch]))])
            expected = np.concatenate([rows[context.start : context.end] for context, _, rows in batch])
            if not (difference := np.abs(got - expected).max()) <= self._tolerance:
                raise UnsupportedError(f"its log-probabilities differed from transformers' by {difference:.2g}")

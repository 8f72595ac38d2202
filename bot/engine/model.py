"""What the scheduler needs of a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from bot.types import Backoff, ModelInfo

Logits = NDArray[np.float32]


@dataclass(slots=True)
class Context:
    """One text on its way through a model. A step reads `ids[start:end]`."""

    ids: list[int]
    capacity: int
    start: int = 0
    end: int = 0
    wanted: int = 0
    """How many of the step's last positions need logits."""
    cache: object = None
    """The model's own memory of `ids[:start]`."""


class Model(Protocol):
    info: ModelInfo
    cache_bytes_per_token: int

    def encode(self, text: str) -> list[tuple[int, bytes]]:
        """Split text into tokens: the id of each, and the bytes that it stands for."""

    def forward(self, contexts: Sequence[Context]) -> Logits:
        """Take one step for all contexts, and return their wanted logits in order, a row each."""

    def backoff(self, ids: Sequence[int], position: int) -> Backoff:
        """Say how far the prediction after `position` fell back."""

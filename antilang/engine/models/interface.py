"""What the scheduler needs of a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from antilang.generation import Backoff
from antilang.logits import Logits
from antilang.model_info import ModelInfo


@dataclass(slots=True)
class Context:
    """One text on its way through a model. A step reads `ids[start:end]`."""

    ids: list[int]
    capacity: int
    start: int = 0
    end: int = 0
    wanted: int = 0
    """How many of the step's last positions need logits."""
    logit_offset: float = 0.0
    """Set by the model: what it took out of the last position's logits, to keep their precision."""
    cache: object = None
    """The keys and values of `ids[:start]`, in whatever form the model keeps them."""


class Model(Protocol):
    """A tokenizer and a forward pass."""

    info: ModelInfo
    cache_bytes_per_token: int
    prefix_ids: tuple[int, ...]
    """What its tokenizer puts before every text, such as Llama's start token."""

    def encode(self, text: str, *, continuing: bool = False) -> list[tuple[int, bytes]]:
        """Split text into tokens: the id of each, and the bytes that it stands for.

        `continuing` text follows other text, so a tokenizer that begins each text with a space must not here.
        """

    def forward(self, contexts: Sequence[Context]) -> Logits:
        """Take one step for all contexts, and return their wanted logits in order, a row each."""

    def neighbours(self, token_id: int) -> list[int]:
        """Return the few other tokens whose input embeddings have the highest cosine similarity to this one's."""


@runtime_checkable
class BacksOff(Protocol):
    """An optional extra, for a model that looks at fewer words when it has not seen the last ones together."""

    def backoff(self, ids: Sequence[int], position: int) -> Backoff:
        """Say how far the prediction after `position` fell back."""


class Network(Protocol):
    """The part of a pretrained model that turns ids into logits."""

    @property
    def cache_bytes_per_token(self) -> int: ...

    def forward(self, contexts: Sequence[Context]) -> Logits:
        """As `Model.forward`."""

"""What is known about a model without running it."""

from dataclasses import dataclass, field

_TITLES = {"gpt2": "GPT-2", "toy": "The toy model"}


@dataclass(frozen=True, slots=True)
class ModelInfo:
    """A model's name, limits and vocabulary: all that is needed to show its output."""

    name: str
    context_length: int
    size: int
    """How many tokens the model can write. Their ids come first; any further row of logits is only padding."""
    start_id: int | None
    """The token that comes before a new text."""
    end_ids: tuple[int, ...]
    counts_words: bool
    """Whether each logit is the logarithm of a count, as in the toy model."""
    pieces: tuple[bytes, ...] = field(repr=False, hash=False)
    """Each token's bytes, by id."""
    undertrained: tuple[float, ...] = field(default=(), repr=False, hash=False)
    """Each token's distance from the never-trained ones; empty if the vocabulary has none of those."""

    @property
    def label(self) -> str:
        """The name that people type to choose this model."""
        return self.name.rpartition("/")[2]

    @property
    def title(self) -> str:
        """The name to start a sentence with."""
        return _TITLES.get(self.label, self.label)

    def undertrained_distance(self, token_id: int) -> float | None:
        return self.undertrained[token_id] if token_id < len(self.undertrained) else None

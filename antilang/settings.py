"""How the engine runs, and how much one request may ask of it."""

import sys
from dataclasses import dataclass
from typing import Literal

Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True, slots=True)
class EngineSettings:
    """Which models to load, where to run them, and how much work to hold at once."""

    models: tuple[str, ...] = ("gpt2",)
    device: Device = "auto"
    threads: int = 0
    """CPU threads; 0 means one for each core, within a container's quota."""
    max_batch: int = 32
    cache_mb: int = 256
    max_waiting: int = 256
    special_tokens: bool = False
    """Whether a typed `<|endoftext|>` or the like becomes that token, instead of staying text."""


@dataclass(frozen=True, slots=True)
class Limits:
    """Caps on one request. By default only the model's context limits it."""

    prompt_chars: int = sys.maxsize
    new_tokens: int = sys.maxsize

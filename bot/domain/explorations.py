"""An `/explore` that is under way."""

from dataclasses import dataclass

from antilang.generation import Request
from antilang.samplers import Normal

KEPT_DAYS = 7
"""How long an exploration is kept after its last step."""


@dataclass(frozen=True, slots=True)
class Exploration:
    """The state of an `/explore`. The request's `chosen` tokens are the member's picks."""

    id: int
    owner_id: int
    private: bool
    request: Request
    flipped: bool = False
    """Whether the chart shows the least likely tokens."""
    revision: int = 0
    """Counts the moves, so that a press on an outdated view can be told from a new one."""

    @property
    def sampler(self) -> Normal:
        """Exploring teaches normal sampling, so that is the only kind here."""
        assert isinstance(self.request.sampler, Normal)
        return self.request.sampler

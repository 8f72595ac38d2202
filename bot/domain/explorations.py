"""An `/explore` that is under way."""

from dataclasses import dataclass, replace

from antilang.generation import Generation, Request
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

    @property
    def lookahead(self) -> Request:
        """The request with the picks folded into its prompt: only what comes after them needs logits."""
        request = self.request
        return replace(request, prompt=request.prompt.extended(request.model, request.chosen), chosen=())

    @property
    def as_generation(self) -> Generation:
        """The text so far, without annotations."""
        return Generation(self.lookahead, (), None)

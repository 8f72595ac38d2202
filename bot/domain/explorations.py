"""An `/explore` that is under way."""

from dataclasses import dataclass, replace

from antilang.generation import Generation, Request
from antilang.samplers import BottomK, Normal, Sampler

TEMPERATURES = (0, 0.3, 0.5, 0.7, 1, 1.3, 1.6, 2, 3)

WRITE_ON_TOKENS = 25

KEPT_DAYS = 7
"""How long an exploration or a guessing game is kept after its last step."""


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
    def drawing_sampler(self) -> Sampler:
        """What draws: the sampler of the end that the chart shows."""
        return BottomK() if self.flipped else self.sampler

    @property
    def lookahead(self) -> Request:
        """The request with the picks folded into its prompt: only what comes after them needs logits."""
        request = self.request
        return replace(request, prompt=request.prompt.extended(request.model, request.chosen), chosen=())

    def with_picks(self, picks: tuple[int, ...]) -> "Exploration":
        return replace(self, request=replace(self.request, chosen=picks))

    def with_sampler(self, sampler: Normal) -> "Exploration":
        return replace(self, request=replace(self.request, sampler=sampler))

    def next_temperature(self, *, hotter: bool) -> float | None:
        """Return the nearest preset in that direction, if there is one."""
        now = self.sampler.temperature
        presets = [each for each in TEMPERATURES if (each > now if hotter else each < now)]
        return (min if hotter else max)(presets, default=None)

    @property
    def as_generation(self) -> Generation:
        """The text so far, without annotations."""
        return Generation(self.lookahead, (), None)

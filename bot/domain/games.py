"""A round of `/guess`."""

from collections import Counter
from dataclasses import dataclass

from antilang.generation import Alternative, Request

QUESTIONS = 10
OPTIONS = 4

PATIENCE_SECONDS = 5 * 60
"""After this long, anyone may move a game on."""


@dataclass(frozen=True, slots=True)
class Vote:
    """One member's answer to one question."""

    question: int
    user_id: int
    name: str
    option: int
    correct: bool


@dataclass(frozen=True, slots=True)
class Game:
    """A game at its current question. The request's prompt is the text so far."""

    id: int
    owner_id: int
    message_id: int | None
    """Its public message, unless it is private."""
    least_likely: bool
    """Whether it asks for the least likely option, and not the likeliest."""
    request: Request
    options: tuple[Alternative, ...]
    """In the order of the buttons."""
    moved_at: int
    """When its question was asked or revealed, by Discord's clock."""
    question: int = 1
    revealed: bool = False
    votes: tuple[Vote, ...] = ()
    """Those of all its questions, in the order in which they came."""

    @property
    def likeliest(self) -> Alternative:
        return max(self.options, key=lambda option: option.logprob)

    @property
    def answer(self) -> int:
        """The index of the right option."""
        return self.options.index(min(self.options, key=lambda o: o.logprob) if self.least_likely else self.likeliest)

    @property
    def readings(self) -> list[str]:
        """The text alone and with each option, which is what the screen has to see."""
        raw, pieces = self.request.prompt.raw, self.request.model.pieces
        return [(raw + more).decode(errors="replace") for more in (b"", *(pieces[o.id] for o in self.options))]

    @property
    def current_votes(self) -> list[Vote]:
        return [vote for vote in self.votes if vote.question == self.question]

    @property
    def scores(self) -> Counter[int]:
        """Each member's right answers so far."""
        return Counter(vote.user_id for vote in self.votes if vote.correct)

    @property
    def is_over(self) -> bool:
        return self.revealed and self.question >= QUESTIONS

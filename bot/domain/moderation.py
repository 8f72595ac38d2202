"""Reports and blocks."""

from dataclasses import dataclass

from bot.domain.runs import Run

MAX_REASON_CHARS = 200

REPORT_KEPT_DAYS = 30


@dataclass(frozen=True, slots=True)
class Subject:
    """Something that can be reported and removed: a run, or another public message such as a score or a game."""

    author_id: int
    author_name: str
    guild_id: int | None
    channel_id: int
    message_id: int | None
    """Its public message. A private run has none."""
    run_id: int | None
    age_restricted: bool

    @property
    def label(self) -> str:
        return f"result #{self.run_id}" if self.run_id else "a message"

    @classmethod
    def of(cls, run: Run) -> "Subject":
        message_id = None if run.private else run.message_id
        return cls(run.author_id, run.author_name, run.guild_id, run.channel_id, message_id, run.id, run.age_restricted)


@dataclass(frozen=True, slots=True)
class Report:
    """An open complaint. It has its own copy of the text, so nothing that the author deletes can hide it."""

    id: int
    guild_id: int | None
    """The server whose moderators get it, or None for the operator."""
    reporter_id: int
    reporter_name: str
    reason: str
    created_at: int
    subject: Subject
    text: str


@dataclass(frozen=True, slots=True)
class Block:
    """A member who is barred from the bot in one server, or by the operator wherever there are no moderators."""

    user_id: int
    name: str
    created_at: int

"""A server's settings."""

from dataclasses import dataclass

MAX_MASKED_WORDS = 60
MASKED_WORD_LENGTHS = range(2, 31)
MAX_COOLDOWN_SECONDS = 3600

KEPT_DAYS_AFTER_REMOVAL = 30
"""How long a server's data is kept once the bot is removed from it."""


@dataclass(frozen=True, slots=True)
class GuildSettings:
    """What a server's admins chose."""

    gallery_channel_id: int | None = None
    reports_channel_id: int | None = None
    model: str | None = None
    max_new_tokens: int | None = None
    cooldown: int = 0
    masked_words: tuple[str, ...] = ()
    unmask_age_restricted: bool = False

"""A server's settings."""

from dataclasses import dataclass

MAX_MASKED_WORDS = 60
MASKED_WORD_LENGTHS = range(2, 31)
MAX_COOLDOWN_SECONDS = 3600
MAX_PUBLIC_PER_MINUTE = 120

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
    allowed_words: tuple[str, ...] = ()
    unmask_age_restricted: bool = False
    """Whether masking and the screen are both off in age-restricted channels."""
    public_per_minute: int = 12
    """How many public results a channel gets in a minute. Further ones are private."""

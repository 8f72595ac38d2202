"""The pieces of a member's export."""

from datetime import UTC, datetime


class TypedText(str):
    """Text that a member typed. The export masks it, and leaves ids, times and other strings alone."""

    __slots__ = ()


def iso_time(moment: int) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat()


def snowflake(value: int | None) -> str | None:
    """Write a Discord id as text, since many JSON readers would round the number."""
    return None if value is None else str(value)

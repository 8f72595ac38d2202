"""The bot's own kinds of `UserError`."""

from antilang.errors import UserError


class StorageError(UserError):
    """The database could not be read or written."""


class ErasedError(UserError):
    """The member erased their data while this was under way, so not even their text may be handed back."""

"""Errors that carry the sentence to show."""


class UserError(Exception):
    """A refusal or failure whose message is written for the member or the operator.

    Discord shows the message as markdown, so it never quotes a member's or a model's text.
    """


class StorageError(UserError):
    """The database could not be read or written."""


class ErasedError(UserError):
    """The member erased their data while this was under way, so not even their text may be handed back."""

"""The bot's own kinds of `UserError`."""

from antilang.errors import UserError


class StorageError(UserError):
    """The database could not be read or written."""


class ErasedError(UserError):
    """The member erased their data or was blocked meanwhile, so not even their text is handed back."""


class GoneError(UserError):
    """A result does not exist, or the member may not see it. The sentence is the same, so guessing reveals nothing."""

    def __init__(self, *, deleted: bool) -> None:
        super().__init__("That result is gone, or is not shared here.")
        self.deleted = deleted


class SelfHarmError(UserError):
    """A text speaks of suicide or self-harm. The answer is always private, and never repeats the text."""

    def __init__(self, *, typed: bool) -> None:
        opening = (
            "This sounds like it may be about suicide or self-harm, so the bot will not go on with it."
            if typed
            else "The model wandered into suicide or self-harm, so its text was withheld. That is not your doing."
        )
        super().__init__(
            f"{opening}\n\nIf you or someone you know is having a hard time, you are not alone. Talking helps: "
            "https://findahelpline.com lists free, confidential helplines in your country."
        )

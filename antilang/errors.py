"""The error that carries a sentence to show."""


class UserError(Exception):
    """A refusal or failure whose message is written for the person who asked.

    The bot shows the message as markdown, so it never quotes a prompt or a model's text.
    """

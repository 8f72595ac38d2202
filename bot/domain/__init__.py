"""The bot's data, as frozen dataclasses by subject."""

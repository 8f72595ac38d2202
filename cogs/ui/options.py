"""The options that several commands share: their types, descriptions and suggestions."""

import discord
from discord import app_commands
from discord.app_commands import Range

from antilang.generation import MAX_SEED
from cogs.ui.cog import Cog
from cogs.ui.mentions import with_names


class _TypedText(app_commands.Transformer):
    """Text as the member meant it: without protecting quotes, and with names in place of mentions."""

    min_value = 1
    max_value = 6000  # Discord's own maximum. The service applies the operator's limit, and can name it.

    async def transform(self, interaction: discord.Interaction, value: str, /) -> str:
        return await with_names(interaction, unquote(value))


Text = app_commands.Transform[str, _TypedText]
Temperature = Range[float, 0.0, 100.0]
TopK = Range[int, 0, 1_000_000]
TopP = Range[float, 0.0, 1.0]
Count = Range[int, 1, 1_000_000]
Seed = Range[int, 0, MAX_SEED]
ModelName = Range[str, 1, 100]

PROMPT = 'The text to continue. Quotes keep a space at the end: "This is "'
TEMPERATURE = "Below 1 is safer, above 1 is wilder, and 0 always takes the likeliest token"
TOP_K = "Keep only this many of the likeliest tokens (0: all)"
TOP_P = "Keep only the likeliest tokens that together reach this probability (1: all)"
MODEL = "Which model to use"
PRIVATE = "Show the result only to you"

_QUOTES = ('"“”„', "'‘’‚")

offers_models = app_commands.autocomplete(model=Cog.suggest_models)


def unquote(text: str) -> str:
    """Remove quotes that protect outer whitespace, which Discord would have trimmed. Others stay."""
    inner = text[1:-1]
    quoted = any(text[0] in marks and text[-1] in marks for marks in _QUOTES)
    return inner if quoted and inner != inner.strip() else text


ALL_THE_WAY = 1_000_000
"""A depth beyond any vocabulary."""

DEPTHS = {
    10: "slightly off",
    50: "odd, but readable",
    500: "word salad",
    5000: "a jumble of rare words",
    ALL_THE_WAY: "pure anti-language",
}


def depth_name(depth: int) -> str:
    return "All" if depth == ALL_THE_WAY else f"{depth:,}"

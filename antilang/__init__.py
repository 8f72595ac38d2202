"""Run a language model backwards: `antilang.load("gpt2").generate("This is ").text`."""

from antilang.errors import UserError
from antilang.generation import Generation, Token
from antilang.language_model import LanguageModel, load

__all__ = ["Generation", "LanguageModel", "Token", "UserError", "load"]

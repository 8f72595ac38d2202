"""Run a language model backwards: `antilang.load("gpt2").generate("This is ").text`."""

from antilang.analysis.tokens import TokenProfile
from antilang.errors import UserError
from antilang.language_model import LanguageModel, load
from antilang.result import Comparison, Result, TextToken

__all__ = ["Comparison", "LanguageModel", "Result", "TextToken", "TokenProfile", "UserError", "load"]

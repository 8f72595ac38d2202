"""From the names in the config to models."""

import os
from pathlib import Path

from bot.config import Config
from bot.engine.model import Model
from bot.engine.toy import TOY, ToyModel
from bot.errors import UserError

_HUB_IDS = {
    "gpt2": "openai-community/gpt2",
    "gpt2-medium": "openai-community/gpt2-medium",
    "gpt2-large": "openai-community/gpt2-large",
    "gpt2-xl": "openai-community/gpt2-xl",
    "distilgpt2": "distilbert/distilgpt2",
    "gpt-neo-1.3b": "EleutherAI/gpt-neo-1.3B",
}


def load_models(config: Config) -> list[Model]:
    """Load the offered models in order. The toy model is always among them."""
    sources = dict.fromkeys(_HUB_IDS.get(name.lower(), name) for name in (*config.models, TOY))
    models = [_load(source, config) for source in sources]
    labels = [model.info.label.casefold() for model in models]
    if twice := next((label for label in labels if labels.count(label) > 1), None):
        raise UserError(f"Two models are called {twice}, and members could not tell them apart. Offer one.")
    return models


def _load(source: str, config: Config) -> Model:
    if source == TOY:
        return ToyModel()
    # With telemetry on, the hub's client makes a request even for a cached model.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Importing torch and transformers takes seconds, which the toy model need not wait for.
    from bot.engine.pretrained import load_pretrained

    folder = Path(source).expanduser()
    if folder.is_dir():
        # Named by its last part alone: results show the name, and the path is the operator's business.
        return load_pretrained(str(folder), folder.resolve().name, config)
    if folder.is_absolute() or source.startswith(".") or source.count("/") > 1 or "\\" in source:
        raise UserError(f"There is no model folder {source}.")
    return load_pretrained(source, source, config)

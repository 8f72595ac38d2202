"""Load models by name."""

from pathlib import Path

from antilang.engine import Model
from antilang.engine.models.toy import TOY, ToyModel
from antilang.errors import UserError
from antilang.settings import EngineSettings

HUB_IDS = {
    "gpt2": "openai-community/gpt2",
    "gpt2-medium": "openai-community/gpt2-medium",
    "gpt2-large": "openai-community/gpt2-large",
    "gpt2-xl": "openai-community/gpt2-xl",
    "distilgpt2": "distilbert/distilgpt2",
    "smollm2": "HuggingFaceTB/SmolLM2-135M",
    "pythia-160m": "EleutherAI/pythia-160m",
    "gpt-neo-1.3b": "EleutherAI/gpt-neo-1.3B",
}


def load_models(settings: EngineSettings) -> list[Model]:
    """Load the offered models in order. The toy model is always among them."""
    sources = dict.fromkeys(HUB_IDS.get(name.lower(), name) for name in (*settings.models, TOY))
    models = [load_model(source, settings) for source in sources]
    labels = [model.info.label.casefold() for model in models]
    if twice := next((label for label in labels if labels.count(label) > 1), None):
        raise UserError(f"Two models are called {twice}, and nobody could tell them apart. Offer one.")
    return models


def load_model(name: str, settings: EngineSettings) -> Model:
    """Load one model by its short name, its Hugging Face id or its folder."""
    source = HUB_IDS.get(name.lower(), name)
    if source == TOY:
        return ToyModel()
    # Importing torch and transformers takes seconds, which the toy model need not wait for.
    from antilang.engine.models.pretrained import load_pretrained

    folder = Path(source).expanduser()
    if folder.is_dir():
        # Named by its last part alone: results show the name, and must not give the path away.
        return load_pretrained(str(folder), folder.resolve().name, settings)
    if folder.is_absolute() or source.startswith(".") or source.count("/") > 1 or "\\" in source:
        raise UserError(f"There is no model folder {source}.")
    return load_pretrained(source, source, settings)

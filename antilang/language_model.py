"""A loaded model with plain blocking calls, for scripts and notebooks."""

from antilang.engine.loading import load_models
from antilang.engine.models.interface import Model
from antilang.engine.sequence import Sequence, step
from antilang.generation import Generation
from antilang.generator import Generator
from antilang.samplers import BottomK
from antilang.settings import Device, EngineSettings, Limits


class LanguageModel:
    """One model, run in the calling thread. `load` makes one."""

    def __init__(self, model: Model) -> None:
        self.info = model.info
        self._model = model
        self._generator = Generator(EngineSettings(), Limits(), [model])

    def generate(
        self,
        prompt: str,
        *,
        bottom_k: int = BottomK.k,
        max_new_tokens: int = BottomK.default_length,
        seed: int | None = None,
    ) -> Generation:
        """Continue a prompt with anti-language."""
        (request,) = self._generator.requests(self.info, prompt, [BottomK(bottom_k)], max_new_tokens, seed)
        sequence = Sequence(self._model, request)
        while not sequence.finish:
            step(self._model, [sequence])
        return sequence.generation


def load(name: str = "gpt2", *, device: Device = "auto", special_tokens: bool = False) -> LanguageModel:
    """Load a model by its short name, its Hugging Face id or its folder. It is downloaded the first time.

    With `special_tokens`, a typed `<|endoftext|>` or the like becomes that token instead of staying text.
    """
    return LanguageModel(load_models(EngineSettings(models=(name,), device=device, special_tokens=special_tokens))[0])

"""A loaded model with plain blocking calls, for scripts, notebooks and the terminal."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import index
from typing import TypedDict, Unpack, get_args, overload

from antilang import requesting
from antilang.analysis.tokens import TokenProfile, find_token, profile, repeat_test
from antilang.engine import Model
from antilang.engine.blocking import Watcher, run_in_order
from antilang.engine.loading import load_model
from antilang.errors import UserError
from antilang.generation import Request
from antilang.render.decoding import lone_label, unmasked
from antilang.render.text import well_formed
from antilang.result import Comparison, Result
from antilang.samplers import BottomK, Depth, Descent, Normal, Sampler, bottom_k_with, normal_with
from antilang.settings import Device, EngineSettings

_DEFAULTS = EngineSettings()


class _Options(TypedDict, total=False):
    bottom_k: int | None
    depth: Depth
    normal: bool
    temperature: float | None
    top_k: int | None
    top_p: float | None
    max_new_tokens: int


class LanguageModel:
    """One model, run in the calling thread. `load` makes one. A bad value raises `UserError`."""

    def __init__(self, model: Model, settings: EngineSettings = _DEFAULTS) -> None:
        self.info = model.info
        self._model = model
        self._settings = settings

    def __repr__(self) -> str:
        return f"LanguageModel({self.info.name!r})"

    # A str is also an iterable of str, and the first overload that fits is the one that counts.
    @overload
    def generate(self, prompt: str, *, seed: int | None = None, **options: Unpack[_Options]) -> Result: ...  # type: ignore[overload-overlap]

    @overload
    def generate(
        self, prompt: Iterable[str], *, seed: int | Iterable[int] | None = None, **options: Unpack[_Options]
    ) -> list[Result]: ...

    def generate(
        self,
        prompt: str | Iterable[str],
        *,
        bottom_k: int | None = None,
        depth: Depth = None,
        normal: bool = False,
        temperature: float | None = None,
        top_k: int | None = None,
        top_p: float | None = None,
        max_new_tokens: int = Sampler.default_length,
        seed: int | Iterable[int] | None = None,
    ) -> Result | list[Result]:
        """Continue a prompt, or many in one batched run.

        Each token is drawn from the `bottom_k` least likely (5), of all tokens or of the `depth` likeliest. With
        `normal`, it is sampled at a `temperature` (0.8), `top_k` (off) and `top_p` (0.95) instead. Many prompts share
        one `seed`, or take one each from a list.
        """
        if normal and (bottom_k, depth) != (None, None):
            raise UserError("bottom_k and depth apply only to anti-language. Leave out normal=True.")
        if not normal and (temperature, top_k, top_p) != (None, None, None):
            raise UserError("temperature, top_k and top_p apply only to normal sampling. Add normal=True.")
        sampler = normal_with(temperature, top_k, top_p) if normal else bottom_k_with(bottom_k, depth)
        prompts = [prompt] if isinstance(prompt, str) else _listed(prompt)
        seeds = list[int | None](seed) if isinstance(seed, Iterable) else [seed] * len(prompts)
        if len(seeds) != len(prompts):
            raise UserError(f"Give one seed, or one for each prompt: that is {len(prompts):,}, not {len(seeds):,}.")
        if isinstance(prompt, str):
            return next(self.run(self.requests(prompt, [sampler], max_new_tokens, seeds[0])))
        return self._run_each(
            len(prompts), lambda at: self.requests(prompts[at], [sampler], max_new_tokens, seeds[at])[0]
        )

    def descend(
        self,
        prompt: str,
        *,
        bottom_k: int = Descent.k,
        max_new_tokens: int = Descent.default_length,
        seed: int | None = None,
    ) -> Result:
        """Write a text that sinks from the likeliest tokens to the least likely."""
        return next(self.run(self.requests(prompt, [Descent(index(bottom_k))], max_new_tokens, seed)))

    def compare(
        self,
        prompt: str,
        *,
        bottom_k: int | None = None,
        depth: Depth = None,
        temperature: float | None = None,
        top_k: int | None = None,
        top_p: float | None = None,
        max_new_tokens: int | None = None,
        seed: int | None = None,
    ) -> Comparison:
        """Write normal text and anti-language, 25 tokens each by default. The options are those of `generate`."""
        samplers: list[Normal | BottomK] = [normal_with(temperature, top_k, top_p), bottom_k_with(bottom_k, depth)]
        return Comparison(*self.run(self.requests(prompt, samplers, max_new_tokens, seed)))

    @overload
    def score(self, text: str, *, prompt: str = "") -> Result: ...  # type: ignore[overload-overlap]

    @overload
    def score(self, text: Iterable[str], *, prompt: str | Iterable[str] = "") -> list[Result]: ...

    def score(self, text: str | Iterable[str], *, prompt: str | Iterable[str] = "") -> Result | list[Result]:
        """Say how likely each token of a text is. Many texts run batched, after one prompt or after one each."""
        texts = [text] if isinstance(text, str) else _listed(text)
        prompts = [prompt] * len(texts) if isinstance(prompt, str) else _listed(prompt)
        if len(prompts) != len(texts):
            raise UserError(f"Give one prompt, or one for each text: that is {len(texts):,}, not {len(prompts):,}.")
        if isinstance(text, str):
            return next(self.run([self.scoring(text, prompts[0])]))
        return self._run_each(len(texts), lambda at: self.scoring(texts[at], prompts[at]))

    def score_ids(self, ids: Iterable[int], *, prompt: str = "") -> Result:
        """Score token ids. Anti-language needs this, since its text does not encode back to the same tokens."""
        return next(self.run([self.scoring([*map(index, ids)], prompt)]))

    def token(self, token: str | int) -> TokenProfile:
        """Look up a token by its text or its id, and test whether the model can repeat it."""
        token_id = self._only_token(token) if isinstance(token, str) else index(token)
        return profile(next(self.run([repeat_test(self.info, token_id)])), self._model.neighbours(token_id))

    def requests(
        self, prompt: str, samplers: Sequence[Sampler], max_new_tokens: int | None = None, seed: int | None = None
    ) -> tuple[Request, ...]:
        """Make a request for `run` for each sampler. They share the seed."""
        if not isinstance(prompt, str):
            raise TypeError(f"The prompt must be a str, not {type(prompt).__name__}. Only generate takes many.")
        length = requesting.default_tokens(samplers) if max_new_tokens is None else index(max_new_tokens)
        return requesting.sampling(self._model, prompt, samplers, length, None if seed is None else index(seed))

    def scoring(self, text: str | Sequence[int], prompt: str = "") -> Request:
        """Make the request for `run` that scores a text or token ids."""
        return requesting.scoring(self._model, text, prompt)

    def run(self, requests: Iterable[Request], watch: Watcher | None = None) -> Iterator[Result]:
        """Run any number of this model's requests in batches, and yield their results in order, in flat memory.

        After each step, `watch` is shown the texts that are under way. If making a request fails, all earlier
        results are yielded first.
        """
        failures: list[Exception] = []

        def until_one_fails() -> Iterator[Request]:
            try:
                yield from map(self._own, requests)
            except Exception as error:  # noqa: BLE001
                failures.append(error)

        yield from map(Result.of, run_in_order(self._model, until_one_fails(), self._settings, watch))
        if failures:
            raise failures[0]

    def _own(self, request: Request) -> Request:
        if request.model != self.info:
            raise UserError(f"This request was made for another model than {self.info.label}.")
        return request

    def _run_each(self, count: int, make_request: Callable[[int], Request]) -> list[Result]:
        """Check every text before any runs, and name the one that is wrong."""
        requests = []
        for at in range(count):
            try:
                requests.append(make_request(at))
            except UserError as error:
                raise UserError(f"Item {at} of the list: {error}") from None
        return list(self.run(requests))

    def _only_token(self, text: str) -> int:
        if text and (token_id := find_token(self.info, well_formed(text))) is not None:
            return token_id
        parts = [f"{lone_label(self.info, i, unmasked)} ({i})" for i, _ in requesting.split(self._model, text)[:50]]
        if not parts:
            raise UserError("There is no text to look up.")
        raise UserError(f"That is not one token. It splits into {', '.join(parts)}. Pick one by its id.")


def _listed(texts: Iterable[str]) -> list[str]:
    """Catch what pandas makes easy: a whole table, which would give its columns' names, and a missing value."""
    if getattr(texts, "ndim", 1) != 1:
        raise UserError('Give one column of texts, such as table["prompt"], and not a table.')
    listed = list(texts)
    for at, text in enumerate(listed):
        if not isinstance(text, str):
            raise UserError(f"Item {at} of the list is of the type {type(text).__name__}, and not text.")
    return listed


def load(
    name: str | os.PathLike[str] = "gpt2",
    *,
    special_tokens: bool = False,
    device: Device = _DEFAULTS.device,
    threads: int = _DEFAULTS.threads,
    max_batch: int = _DEFAULTS.max_batch,
    cache_mb: int = _DEFAULTS.cache_mb,
) -> LanguageModel:
    """Load a model by its short name, its Hugging Face id or its folder. It is downloaded the first time.

    With `special_tokens`, a typed `<|endoftext|>` or the like becomes that token instead of staying text. `threads`
    of 0 means one for each core. A batch holds at most `max_batch` texts, and `cache_mb` of their attention caches.
    """
    if device not in get_args(Device):
        raise UserError('device must be "auto", "cpu" or "cuda".')
    settings = EngineSettings(
        device=device, threads=threads, max_batch=max_batch, cache_mb=cache_mb, special_tokens=special_tokens
    )
    return LanguageModel(load_model(os.fspath(name), settings), settings)

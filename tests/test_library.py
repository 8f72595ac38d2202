"""The `antilang` package as a library, and as something to extend."""

import doctest
import io
import itertools
import json
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import antilang
from antilang.errors import UserError
from antilang.language_model import LanguageModel
from antilang.logits import highest
from antilang.render import export
from antilang.render.decoding import unmasked
from antilang.samplers import BottomK, Sampler
from antilang.settings import EngineSettings
from bot.cli import main
from bot.domain.runs import RunRequest
from bot.domain.viewer import Viewer
from bot.store import Store
from bot.store.database import Database
from cogs.ui import captions
from tests.support.models import Altered, write
from tests.support.world import World


@pytest.fixture
def model(gpt2):
    return LanguageModel(gpt2)


def test_the_examples_of_the_manual_run(monkeypatch, gpt2):
    monkeypatch.setattr("antilang.language_model.load_model", lambda *_: gpt2)
    page = (Path(__file__).parents[1] / "docs" / "library.md").read_text()
    examples = doctest.DocTestParser().get_doctest(page.replace("```", ""), {}, "library.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert (failed, attempted) == (0, page.count(">>> "))


@pytest.mark.parametrize(
    ("command", "method", "options"),
    [
        ("antilang", "generate", {"bottom_k": 7}),
        ("antilang", "generate", {"depth": 50}),
        ("generate", "generate", {"top_k": 40}),
        ("descend", "descend", {}),
    ],
)
async def test_a_seed_gives_the_same_result_in_the_library_the_terminal_and_discord(
    config, gpt2, model, monkeypatch, capsys, command, method, options
):
    options, normal = options | {"seed": 5, "max_new_tokens": 6}, {"normal": True} if command == "generate" else {}
    async with World.open(config, [gpt2]) as world:
        in_discord = await (await world.run(command, prompt="My cat is", **options)).record()
        in_a_running_loop = getattr(model, method)("My cat is", **options, **normal)

    monkeypatch.setattr("antilang.language_model.load_model", lambda *_: gpt2)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    main([method, "My cat is", "--json", *flags, *(f"--{name}" for name in normal)])
    assert json.loads(capsys.readouterr().out) == json.loads(json.dumps(in_a_running_loop.to_dict())) == in_discord


def test_many_prompts_give_what_each_gives_alone(model):
    prompts, seeds = pd.Series(["This is ", "", "word " * 100, "Hi"], index=[9, 8, 7, 6]), np.arange(4)
    together = model.generate(prompts, bottom_k=np.int64(50), max_new_tokens=4, seed=seeds)
    alone = [model.generate(p, bottom_k=50, max_new_tokens=4, seed=s) for p, s in zip(prompts, seeds, strict=True)]
    assert [result.ids for result in together] == [result.ids for result in alone]
    assert json.dumps(together[0].to_dict())
    assert {result.seed for result in model.generate(prompts, max_new_tokens=1, seed=3)} == {3}
    assert model.generate([]) == []


def test_a_long_run_reads_only_a_few_batches_ahead_and_keeps_its_order():
    model, taken = LanguageModel(Altered(), EngineSettings(max_batch=2)), itertools.count()
    endless = (model.requests("The", [BottomK()], 1 if seed else 100, seed)[0] for seed in taken)
    assert [result.seed for result in itertools.islice(model.run(endless), 3)] == [0, 1, 2]
    assert next(taken) <= 9


def test_a_long_run_yields_all_that_came_before_a_bad_request(toy):
    model, got = LanguageModel(toy), []
    with pytest.raises(antilang.UserError, match="2,000 tokens"):
        got.extend(model.run(model.requests(prompt, [BottomK()], 3)[0] for prompt in ["a", "b", "a " * 2000]))
    assert [result.prompt for result in got] == ["a", "b"]


def test_a_summary_replays_and_each_scored_text_can_have_its_own_prompt(model):
    row = model.generate("Hi", max_new_tokens=2).summary()
    settings = {name: row[name] for name in ("prompt", "bottom_k", "depth", "max_new_tokens", "seed")}
    assert model.generate(**settings).summary() == row
    scored = model.score([" much", " much"], prompt=["Thank you very", "Hi"])
    assert [result.tokens[0].rank == 1 for result in scored] == [True, False]


def test_a_batch_keeps_to_its_cache_memory_and_its_prefill_but_a_large_text_still_runs():
    toy = Altered()
    toy.cache_bytes_per_token = 2**20
    model = LanguageModel(toy, EngineSettings(cache_mb=10))
    model.generate(["a b c", "a b c", "a b c", "a " * 20], max_new_tokens=1)
    assert toy.batches == [[3, 3], [3], [20]]

    LanguageModel(toy := Altered()).generate(["a " * 100] * 30, max_new_tokens=1)
    assert max(map(sum, toy.batches)) <= 256


def test_a_notebook_shows_the_heat_map(model):
    nothing = model.generate("Follow me on Twitter @johndoe", normal=True, temperature=0)
    for shown in (
        model.generate("Hi", max_new_tokens=3),
        model.compare("Hi", max_new_tokens=2),
        model.score("Hi"),
        nothing,
    ):
        assert Image.open(io.BytesIO(shown._repr_png_())).width == 1000
        assert len(repr(shown)) < 500


def test_rows_go_into_pandas_as_they_are(model):
    scored = model.score("Hi 🤗")
    tokens = pd.DataFrame(scored.rows())
    assert ("".join(tokens.text), tuple(tokens.id), tokens.logprob.dtype) == ("Hi 🤗", scored.ids, float)

    ended = replace(scored, tokens=())
    results = [scored, ended, *model.compare("Hi", max_new_tokens=2), model.descend("Hi", max_new_tokens=2)]
    assert len({tuple(result.summary()) for result in results}) == 1
    assert pd.DataFrame(result.summary() for result in results).sampler.tolist()[2:] == [
        "normal",
        "bottom_k",
        "descent",
    ]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda model: model.generate("x", temperature=1), "Add normal=True"),
        (lambda model: model.generate("x", normal=True, depth=5), "Leave out normal=True"),
        (lambda model: model.generate(["x", "🤗" * 400]), "Item 1 of the list: This text is 1,200 tokens"),
        (lambda model: model.score(["x", float("nan")]), "Item 1 of the list is of the type float"),
        (lambda model: model.generate(pd.DataFrame({"prompt": ["x"]})), "not a table"),
        (lambda model: model.score(["x", "y"], prompt=["z"]), "one for each text"),
        (lambda model: model.generate(["x", "y"], seed=[1]), "one for each prompt"),
        (lambda model: [*model.run(antilang.load("toy").requests("x", [BottomK()]))], "another model"),
        (lambda _: antilang.load(device="gpu"), "device must be"),
        (lambda _: antilang.load(Path("/no/such/folder")), "no model folder"),
    ],
)
def test_bad_input_is_named(model, call, cause):
    with pytest.raises(antilang.UserError, match=cause):
        call(model)


def test_the_library_imports_neither_discord_nor_the_bot_and_starts_no_thread_that_blocks_exit():
    script = (
        "import sys, threading, antilang; antilang.load('gpt2').generate('The', max_new_tokens=1);"
        "print(sum(not thread.daemon for thread in threading.enumerate()), *sys.modules)"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    threads, *loaded = ran.stdout.split()
    assert (threads, "antilang.engine" in loaded) == ("1", True)
    assert not {"discord", "aiosqlite", "bot", "cogs"} & set(loaded)


@dataclass(frozen=True)
class NthBest(Sampler, kind="nth_best"):
    """The sampler of the recipe in docs/architecture.md."""

    n: int = 2

    name = "Runner-up"
    inverted = False
    stops_at_end_of_text = True

    def pool(self, logits, step):
        return highest(logits, self.n)[-1:], np.ones(1)

    def check(self, model):
        if not 1 <= self.n <= model.size:
            raise UserError(f"n must be between 1 and {model.size:,}.")

    def describe(self, model):
        return f"Always number {self.n} from the top"

    def options(self):
        return {"n": self.n}


async def test_a_new_sampler_is_run_checked_stored_shown_and_exported_with_no_other_change(generator, toy, config):
    generation = await write(generator, toy, "said the", NthBest(), 1)
    async with Database.open(config.database) as database:
        saved = await Store(database).runs.add(RunRequest((generation.request,)), Viewer(1, 2, 3), 4, [generation])
        run = await Store(database).runs.get(saved.id)

    assert (run.generations, generation.tokens[0].rank) == ((generation,), 2)
    assert "Always number 2 from the top" in captions.footer(run)
    assert export.result(run.generations, unmasked)["settings"] == {"n": 2, "max_new_tokens": 1}
    with pytest.raises(UserError, match="n must be"):
        await write(generator, toy, "said the", NthBest(0))


def test_two_samplers_cannot_share_a_kind():
    with pytest.raises(TypeError, match="Two samplers"):
        type("Twin", (Sampler,), {}, kind="normal")

"""The `antilang` package as a library, and as something to extend."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

import antilang
from antilang.errors import UserError
from antilang.logits import highest
from antilang.render import export
from antilang.render.decoding import unmasked
from antilang.samplers import BottomK, Sampler
from bot.domain.runs import RunRequest
from bot.domain.viewer import Viewer
from bot.store import Store
from bot.store.database import Database
from cogs.ui import captions
from tests.support.models import write


async def test_a_seed_gives_the_same_tokens_in_the_library_and_in_the_batching_engine(generator, toy):
    result = antilang.load("toy").generate("The robot", bottom_k=3, max_new_tokens=20, seed=1)
    assert result == await write(generator, toy, "The robot", BottomK(3), 20, seed=1)
    assert result.raw.decode() == "The robot" + result.text


def test_the_library_imports_neither_discord_nor_the_bot():
    script = "import sys, antilang; antilang.load('toy').generate('The'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "antilang.engine" in loaded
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

"""Race this engine against CTranslate2, transformers' `generate`, the reference loop and the floor."""

import argparse
import asyncio
import itertools
import tempfile
from functools import partial
from typing import Any

import torch

from antilang.generator import Generator
from antilang.samplers import BottomK, Descent, Normal, Sampler
from antilang.settings import EngineSettings, Limits
from benchmarks.measuring import Work, medians, peak_gb
from benchmarks.rivals import PROMPT, TOKENS, K, Rivals
from tests.support.loopback import Loopback

CROWD = 16


async def main(name: str, rounds: int) -> None:
    settings = EngineSettings(models=(name,), device="cpu")
    with tempfile.TemporaryDirectory() as folder:
        async with Generator(settings, Limits()) as generator, Loopback.open(folder) as discord:
            await generator.load()
            await discord.start(models=[name], device="cpu")
            await race(generator, discord, rounds)
            await (await discord.slash("score", text="the " * 999 + "end")).finished()
            print(f"Peak memory, with {CROWD} at once and 1,000 tokens scored: {peak_gb(discord.process.pid):.2f} GB")


async def race(generator: Generator, discord: Loopback, rounds: int) -> None:
    model, submit = generator.models[0], generator.submit
    rivals = Rivals(model.name)
    channels = itertools.count(1)  # A new one for each command, so that every result is public and screened.

    def rival(method: Any, *arguments: int) -> Work:  # noqa: ANN401
        # On the engine's own thread: a second OpenMP pool in one process would slow both.
        return lambda: asyncio.wrap_future(generator._scheduler._worker.submit(method, *arguments))

    async def engine(jobs: int, *first: Sampler) -> None:
        for job in [submit(generator.requests(model, PROMPT, [*first, BottomK(K)], TOKENS, 1)) for _ in range(jobs)]:
            assert all(len(generation.tokens) == TOKENS for generation in await job.result())

    async def alone(sampler: Sampler) -> None:
        await submit(generator.requests(model, PROMPT, [sampler], TOKENS, 1)).result()

    async def beside_a_long_prompt() -> None:
        long = submit(generator.requests(model, " a" * 900, [BottomK(K)], TOKENS, 1))
        await engine(1)
        generator.stop(long)
        await long.result()

    async def commands(members: int) -> None:
        for call in [
            await discord.slash("antilang", user=user + 1, channel=next(channels), prompt=f'"{PROMPT}"')
            for user in range(members)
        ]:
            assert "Again" in (await call.finished()).buttons

    print(f"{torch.get_num_threads()} threads, {rounds} rounds")
    t = await medians(
        {
            "floor": rival(rivals.floor),
            "CTranslate2": rival(rivals.ctranslate2, 1),
            "engine": partial(engine, 1),
            "engine, comparison": partial(engine, 1, Normal()),
            "engine, depth 50": partial(alone, BottomK(K, 50)),
            "engine, depth 25,000": partial(alone, BottomK(K, 25_000)),
            "engine, descent": partial(alone, Descent(K)),
            "generate": rival(rivals.generate, 1),
            "reference": rival(rivals.reference),
            "command": partial(commands, 1),
            "engine, beside 900 tokens": beside_a_long_prompt,
            "CTranslate2, 16": rival(rivals.ctranslate2, CROWD),
            "engine, 16": partial(engine, CROWD),
            "generate, 16": rival(rivals.generate, CROWD),
            "command, 16": partial(commands, CROWD),
        },
        rounds,
    )
    for slower, faster in (
        ("CTranslate2", "engine"),
        ("CTranslate2, 16", "engine, 16"),
        ("generate", "engine"),
        ("reference", "engine"),
        ("engine", "floor"),
        ("engine, comparison", "engine"),
        *((f"engine, {name}", "engine") for name in ("depth 50", "depth 25,000", "descent")),
        ("generate, 16", "engine, 16"),
        ("engine, beside 900 tokens", "engine"),
        ("CTranslate2", "command"),
        ("CTranslate2, 16", "command, 16"),
    ):
        print(f"{slower + ' / ' + faster:<40} {t[slower] / t[faster]:8.2f}×")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--model", default="gpt2")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.model, arguments.rounds))

"""Race this engine against the reference loop, transformers' `generate` and the floor, on gpt2 in float32."""

import argparse
import asyncio
import itertools
import tempfile
from functools import partial
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from antilang.generator import Generator
from antilang.samplers import BottomK, Descent, Normal, Sampler
from antilang.settings import EngineSettings, Limits
from benchmarks.measuring import Work, medians, peak_gb
from tests.support.loopback import Loopback

PROMPT, PROMPT_IDS, K, TOKENS, CROWD = "This is ", [1212, 318, 220], 5, 50, 16


class Rivals:
    """They draw tokens and annotate nothing."""

    def __init__(self, name: str) -> None:
        self._model: Any = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32, local_files_only=True)

    @torch.inference_mode()
    def reference(self, tokens: int) -> None:
        """Run the whole text through the model again at each step, as the original experiment did."""
        ids = torch.tensor([PROMPT_IDS])
        for _ in range(tokens):
            probabilities, bottom = self._model(ids, use_cache=False).logits[0, -1].softmax(0).topk(K, largest=False)
            ids = torch.cat([ids, bottom[torch.multinomial(probabilities, 1)][None]], dim=1)

    @torch.inference_mode()
    def generate(self, rows: int) -> None:
        def bottom_k(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            values, bottom = scores.topk(K, largest=False)
            return torch.full_like(scores, -torch.inf).scatter(1, bottom, values)

        ids = torch.tensor([PROMPT_IDS] * rows)
        options = {"do_sample": True, "top_k": 0, "max_new_tokens": TOKENS, "eos_token_id": None, "pad_token_id": 0}
        written = self._model.generate(ids, attention_mask=torch.ones_like(ids), logits_processor=[bottom_k], **options)
        assert written.shape == (rows, len(PROMPT_IDS) + TOKENS)

    @torch.inference_mode()
    def floor(self) -> None:
        """Read every weight matrix once for each token, and do nothing else."""
        matrices = [weight for weight in self._model.parameters() if weight.dim() == 2]
        for _ in range(TOKENS):
            for matrix in matrices:
                matrix.sum()


async def main(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with Generator(EngineSettings(device="cpu"), Limits()) as generator, Loopback.open(folder) as discord:
            await generator.load()
            await discord.start(models=["gpt2"], device="cpu")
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

    async def engine(jobs: int, tokens: int = TOKENS, *first: Sampler) -> None:
        for job in [submit(generator.requests(model, PROMPT, [*first, BottomK(K)], tokens, 1)) for _ in range(jobs)]:
            assert all(len(generation.tokens) == tokens for generation in await job.result())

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
            "engine": partial(engine, 1),
            "engine, comparison": partial(engine, 1, TOKENS, Normal()),
            "engine, depth 50": partial(alone, BottomK(K, 50)),
            "engine, depth 25,000": partial(alone, BottomK(K, 25_000)),
            "engine, descent": partial(alone, Descent(K)),
            "generate": rival(rivals.generate, 1),
            "command": partial(commands, 1),
            "engine, beside 900 tokens": beside_a_long_prompt,
            "reference": rival(rivals.reference, TOKENS),
            "engine, 16": partial(engine, CROWD),
            "generate, 16": rival(rivals.generate, CROWD),
            "command, 16": partial(commands, CROWD),
        },
        rounds,
    )
    long: dict[str, Work] = {"engine, 200": partial(engine, 1, 200), "reference, 200": rival(rivals.reference, 200)}
    t |= await medians(long, max(1, rounds // 3))
    t["reference, 16 in turn"] = CROWD * t["reference"]
    for slower, faster in (
        ("generate", "engine"),
        ("engine", "floor"),
        ("engine, comparison", "engine"),
        *((f"engine, {name}", "engine") for name in ("depth 50", "depth 25,000", "descent")),
        ("generate, 16", "engine, 16"),
        ("reference, 16 in turn", "engine, 16"),
        ("reference, 200", "engine, 200"),
        ("engine, beside 900 tokens", "engine"),
        ("generate", "command"),
        ("generate, 16", "command, 16"),
    ):
        print(f"{slower + ' / ' + faster:<40} {t[slower] / t[faster]:8.2f}×")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=6)
    asyncio.run(main(parser.parse_args().rounds))

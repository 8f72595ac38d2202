"""Find the tokens that bottom-5 sampling surfaces most, which are the ones worth labelling.

It uses the even lines of `prompts.txt`. The odd ones are held out for `benchmarks.findings`.
"""

import argparse
import asyncio
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from antilang.generation import Generation
from antilang.generator import Generator
from antilang.samplers import BottomK, Sampler
from antilang.settings import EngineSettings, Limits

_PROMPTS = Path(__file__).with_name("prompts.txt").read_text(encoding="utf-8").splitlines()
SURVEYED, HELD_OUT = _PROMPTS[0::2], _PROMPTS[1::2]


async def sample(generator: Generator, prompts: Sequence[str], sampler: Sampler, seeds: range) -> list[Generation]:
    """Write 50 tokens for each prompt, once for each seed. No two texts share a random sequence."""
    generations: list[Generation] = []
    for seed in seeds:
        jobs = [
            generator.submit(generator.requests(generator.models[0], prompt, [sampler], 50, seed * len(prompts) + i))
            for i, prompt in enumerate(prompts)
        ]
        for job in jobs:
            generations += await job.result()
    return generations


async def main(seeds: int, top: int) -> None:
    async with Generator(EngineSettings(), Limits()) as generator:
        await generator.load()
        generations = await sample(generator, SURVEYED, BottomK(5), range(seeds))
    counts = Counter(token.id for generation in generations for token in generation.tokens)
    for token_id, count in counts.most_common(top):
        text = generations[0].model.pieces[token_id].decode(errors="backslashreplace")
        print(token_id, json.dumps(text), count, sep="\t")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=24)
    parser.add_argument("--top", type=int, default=1500)
    asyncio.run(main(**vars(parser.parse_args())))

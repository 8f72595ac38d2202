"""Measure one model's memory and speed: `python -m benchmarks.models gpt2-medium`."""

import asyncio
import sys

import psutil

from antilang.generator import Generator
from antilang.samplers import BottomK
from antilang.settings import EngineSettings, Limits
from benchmarks.measuring import medians, peak_gb


async def main(name: str) -> None:
    async with Generator(EngineSettings(models=(name,)), Limits()) as generator:
        await generator.load()
        requests = generator.requests(generator.models[0], "This is ", [BottomK()], 50, 1)
        await medians({f"{name}, 50 tokens": lambda: generator.submit(requests).result()}, 3)
        print(f"Resident: {psutil.Process().memory_info().rss / 1e9:.2f} GB. Peak: {peak_gb('self'):.2f} GB.")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))

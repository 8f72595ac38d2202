"""Measure one model's memory and speed: `python -m benchmarks.models gpt2-medium`."""

import asyncio
import sys

import psutil

from benchmarks.measuring import medians, peak_gb
from bot.config import Config
from bot.service import Writer
from bot.types import BottomK


async def main(name: str) -> None:
    async with Writer(Config(models=(name,))) as writer:
        await writer.load()
        requests = writer.requests(writer.models[0], "This is ", [BottomK()], 50, 1)
        await medians({f"{name}, 50 tokens": lambda: writer.engine.submit(requests).result()}, 3)
        print(f"Resident: {psutil.Process().memory_info().rss / 1e9:.2f} GB. Peak: {peak_gb('self'):.2f} GB.")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))

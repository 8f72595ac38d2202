"""Time a bystander's `/antilang` while one member of another server does their worst, on loopback.

The database holds 100,000 runs, of which 10,000 are that member's.
"""

import argparse
import asyncio
import itertools
import random
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable

import psutil

from benchmarks.replies import HOARDER, fill, written_texts
from tests.support.loopback import GUILDS, Call, Loopback

ROUNDS = 4
GREEK = "Η γάτα κοιμάται δίπλα στο παράθυρο και ο σκύλος τρέχει στον κήπο. " * 9


class Nuisance:
    """The worst that one member can do. Each method does it once, and is repeated for as long as it is measured."""

    def __init__(self, discord: Loopback) -> None:
        self._discord = discord
        self._chance = random.Random(0)
        self._channels = itertools.count(1)

    async def command(self, name: str, user: int = HOARDER, **options: object) -> Call:
        return await (await self._discord.slash(name, user=user, channel=next(self._channels), **options)).finished(900)

    async def long_comparisons(self) -> None:
        await asyncio.gather(*(self.command("compare", prompt=GREEK, max_new_tokens=300) for _ in range(2)))

    async def erasing(self) -> None:
        await self.command("antilang", user=HOARDER + 1, prompt="The robot", model="toy")
        asked = await self.command("privacy delete", user=HOARDER + 1)
        erasing = await self._discord.press(asked, "Erase everything")
        await erasing.until(lambda: "is erased" in erasing.text)

    async def chinese_scores(self) -> None:
        def text() -> str:
            return " ".join("".join(chr(self._chance.randrange(0x4E00, 0x9FA0)) for _ in range(3)) for _ in range(999))

        await asyncio.gather(*(self.command("score", text=text(), model="toy") for _ in range(12)))

    async def saving(self) -> None:
        result = await self.command("antilang", prompt="The robot", model="toy", max_new_tokens=300)
        details = await (await self._discord.press(result, "Details")).finished()
        for press in [await self._discord.press(details, "Save") for _ in range(30)]:
            await press.finished()

    async def exporting(self) -> None:
        started = time.perf_counter()
        calls = await asyncio.gather(*(self.command("privacy export") for _ in range(5)))
        # Nothing marks the last file, but until it is sent another export is refused.
        while "on its way" in (await self.command("privacy export")).text:  # noqa: ASYNC110
            await asyncio.sleep(1)
        parts = sum(len(call.files) for call in calls)
        print(f"  An export took {time.perf_counter() - started:.0f} s, in {parts} files.")

    async def long_words(self) -> None:
        for _ in range(50):
            await self.command(
                "score", text="".join(self._chance.choices("abcdefgh", k=4000)), model="toy", private=True
            )


async def beside(discord: Loopback, name: str, nuisance: Callable[[], Awaitable[None]]) -> None:
    async def bystander() -> float:
        seconds = []
        for _ in range(ROUNDS):
            user = random.randrange(10**6, 10**7)
            call = await discord.slash("antilang", user=user, guild=GUILDS[1], channel=user, prompt='"This is "')
            assert "Again" in (await call.finished(600)).buttons
            seconds.append(call.finished_after)
        return float(statistics.median(seconds))

    async def again_and_again() -> None:
        while not enough.is_set():
            await nuisance()

    memory, enough = psutil.Process(discord.process.pid).memory_info, asyncio.Event()
    alone, before = await bystander(), memory().rss
    bothering = asyncio.create_task(again_and_again())
    await asyncio.sleep(0.5)
    bothered = await bystander()
    enough.set()
    await bothering
    print(
        f"{name}: {alone:.1f} s alone, {bothered:.1f} s beside it: {bothered / alone:.1f}×. "
        f"Memory {before / 1e9:.2f} GB before, {memory().rss / 1e9:.2f} after.",
        flush=True,
    )


async def busy_process() -> None:
    process = await asyncio.create_subprocess_exec("timeout", "5", "sh", "-c", "while :; do :; done")
    await process.wait()


async def main(only: list[str]) -> None:
    generations = written_texts()
    with tempfile.TemporaryDirectory() as folder:
        async with Loopback.open(folder) as discord:
            await fill(discord, generations)
            await discord.start(models=["gpt2"])
            member = Nuisance(discord)
            nuisances = (
                busy_process,
                member.erasing,
                member.chinese_scores,
                member.saving,
                member.long_words,
                member.long_comparisons,
                member.exporting,
            )
            await member.command("antilang", prompt="Warm up")
            for nuisance in nuisances:
                if not only or nuisance.__name__ in only:
                    await beside(discord, nuisance.__name__, nuisance)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", metavar="NUISANCE")
    asyncio.run(main(parser.parse_args().only))

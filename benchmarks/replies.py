"""Time the replies that should feel instant, from the interaction to the finished message on loopback.

The database holds 100,000 runs of 50 tokens, of which 10,000 are shared in one server.
"""

import asyncio
import itertools
import random
import tempfile
import time
from dataclasses import replace
from functools import partial

import antilang
from antilang import Result
from antilang.samplers import BottomK
from benchmarks.measuring import medians
from benchmarks.survey import SURVEYED, sample
from bot.domain.runs import RunRequest
from bot.domain.viewer import Viewer
from bot.store import Store
from bot.store.database import Database
from tests.support.loopback import GUILDS, Call, Loopback

RUNS, SHARED_EVERY, MEMBERS, DISTINCT = 100_000, 10, 1000, 1000
HOARDER = 5000
"""The member who has a tenth of all runs."""


def written_texts() -> list[Result]:
    return sample(antilang.load("gpt2"), SURVEYED[:31], BottomK(), range(1))


async def fill(discord: Loopback, generations: list[Result]) -> None:
    """Store some runs with their tokens shuffled, and copy those until there are enough."""
    chance = random.Random(0)
    async with Database.open(discord.database) as database:
        await database.write("PRAGMA synchronous = OFF")
        store = Store(database)
        for number, original in zip(range(1, DISTINCT + 1), itertools.cycle(generations), strict=False):
            generation = replace(original, tokens=tuple(chance.sample(original.tokens, len(original.tokens))))
            user_id = HOARDER if number % 10 == 5 else chance.randrange(1, MEMBERS)
            author = Viewer(user_id, GUILDS[0], GUILDS[0] + 1, "member")
            await store.runs.add(RunRequest((generation.request,)), author, number, [generation])
        for table, key in (("runs", "id"), ("generations", "run_id")):
            others = ", ".join(await database.read.column(f"SELECT name FROM pragma_table_info('{table}') WHERE cid"))
            for offset in range(DISTINCT, RUNS, DISTINCT):
                await database.write(
                    f"INSERT INTO {table} SELECT {key} + {offset}, {others} FROM {table} WHERE {key} <= {DISTINCT}"
                )
        for run in await store.runs.get_many(range(SHARED_EVERY, DISTINCT + 1, SHARED_EVERY)):
            for number in range(run.id, RUNS + 1, DISTINCT):
                await store.gallery.share(replace(run, id=number), f"Find {number}", None)
                for fan in chance.sample(range(1, MEMBERS), chance.randrange(6)):
                    await store.gallery.toggle_star(number, fan)


async def main() -> None:
    generations = written_texts()
    with tempfile.TemporaryDirectory() as folder:
        async with Loopback.open(folder) as discord:
            await fill(discord, generations)
            print(f"The database has {discord.database.stat().st_size / 1e6:.0f} MB.")
            await discord.start(models=["gpt2"])
            await measure(discord)
            discord.process.terminate()
            await discord.process.wait()
            async with Database.open(discord.database) as database:
                started = time.perf_counter()
                assert await database.scrub(give_way=lambda: False)
                print(f"Rewriting the file: {time.perf_counter() - started:.1f} s")


async def measure(discord: Loopback) -> None:
    async def command(name: str, **options: object) -> Call:
        return await (await discord.slash(name, **options)).finished()

    held = {
        "page": await command("gallery top", period="all time"),
        "100": await command("explore", user=2, prompt="A b. " * 33),
        "1,000": await command("explore", user=3, prompt="A b. " * 330),
        "details": await (await discord.press(await command("antilang", prompt="Hello"), "Details")).finished(),
    }

    async def press(what: str, label: str, *, onward: bool = True) -> None:
        pressed = await (await discord.press(held[what], label)).finished()
        assert pressed.buttons, pressed.text
        held[what] = pressed if onward else held[what]

    await medians(
        {
            "/gallery top, a page not seen before": partial(press, "page", "Next ▶"),
            **{f"/gallery {name}": partial(command, f"gallery {name}") for name in ("top", "new", "mine", "leaders")},
            "/gallery random, with its heat map": partial(command, "gallery random"),
            "/gallery search, common": partial(command, "gallery search", text="ertodd"),
            "/gallery search, no match": partial(command, "gallery search", text="no such text"),
            **{
                f"/explore at {length} tokens, {label}": partial(press, length, label)
                for length in ("100", "1,000")
                for label in ("Cooler", "Hotter", "Draw a token")
            },
            "Analyse": partial(press, "details", "Analyse", onward=False),
        },
        rounds=15,
    )
    started, erasing = time.perf_counter(), await discord.press(await command("privacy delete"), "Erase everything")
    await erasing.until(lambda: "is erased" in erasing.text, 300)
    print(f"/privacy delete: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    asyncio.run(main())

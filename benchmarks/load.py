"""Put the bot, in its own process on loopback, under a crowd and under a long run."""

import argparse
import asyncio
import re
import tempfile

import psutil

from benchmarks.measuring import peak_gb
from tests.support.loopback import GUILDS, Call, Loopback


async def burst(discord: Loopback, members: int) -> None:
    """Send one command for each member of one server at once, and then one from another server.

    Each has a channel to itself, so that every result is public and passes the screen.
    """
    calls = [
        await discord.slash("antilang", user=user + 1, channel=user + 1, prompt='"This is "') for user in range(members)
    ]
    outsider = await discord.slash("antilang", user=10**5, guild=GUILDS[1], prompt='"This is "')
    for call in (*calls, outsider):
        await call.finished(seconds=600)
    served = [call for call in calls if "Again" in call.buttons]
    refused = [call for call in calls if call.private and "busy" in call.text]
    assert len(served) + len(refused) == members
    assert "Again" in outsider.buttons
    last = max(call.finished_after for call in served)
    print(
        f"{members:,} at once: {len(served)} served and {len(refused)} told privately that the bot is busy.\n"
        f"  Slowest acknowledgement {max(call.acknowledged_after for call in (*calls, outsider)):.2f} s.\n"
        f"  Last reply after {last:.0f} s: {len(served) / last * 60:.0f} generations a minute.\n"
        f"  The other server's member was served after {outsider.finished_after:.0f} s.\n"
        f"  Peak memory {peak_gb(discord.process.pid):.2f} GB.",
        flush=True,
    )


async def crowd(discord: Loopback) -> None:
    await discord.start(models=["gpt2"])
    await (await discord.slash("antilang", prompt="Hello")).finished()
    await burst(discord, 100)
    await burst(discord, 1000)


async def soak(discord: Loopback) -> None:
    """Send 10,000 requests to the toy model, each from a new member, and press Details on every tenth."""

    async def member(user: int) -> None:
        call: Call = await discord.slash(
            ("antilang", "compare", "generate")[user % 3], user=user, channel=user, prompt=f"The robot {user}"
        )
        assert "Again" in (await call.finished()).buttons
        if user % 10 == 0:
            await (await discord.press(call, "Details")).finished()

    await discord.start()
    process = psutil.Process(discord.process.pid)
    for first in range(1, 10_001, 10):
        await asyncio.gather(*map(member, range(first, first + 10)))
        discord.calls.clear()
        if (first + 9) % 2000 == 0:
            print(
                f"{first + 9:>6,} requests: {process.memory_info().rss / 1e6:.0f} MB, {await discord.tasks()} tasks, "
                f"{process.num_threads()} threads, {process.num_fds()} open files",
                flush=True,
            )


async def main(parts: list[str]) -> None:
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            async with Loopback.open(folder) as discord, asyncio.timeout(1800):
                await {"crowd": crowd, "soak": soak}[part](discord)
                assert not re.search("WARNING|ERROR", discord.log), discord.log


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["crowd", "soak"])
    only = parser.parse_args().only
    asyncio.run(main([only] if only else ["crowd", "soak"]))

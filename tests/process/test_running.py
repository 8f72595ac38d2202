"""The bot in its own process, against the loopback server."""

import asyncio
import shutil

import pytest

from bot.cli import main
from tests.support.loopback import GUILDS, TOKEN


@pytest.mark.usefixtures("gpt2")
async def test_antilang_and_compare_with_the_real_model_beside_a_long_job(discord):
    await discord.start(models=["gpt2"], token=f' "{TOKEN}" ')
    long = await discord.slash("antilang", user=9, prompt="word " * 390, max_new_tokens=300)
    await long.until(lambda: long.acknowledged_after)
    result = await discord.slash("antilang", prompt='"This is "', bottom_k=5)
    both = await discord.slash("compare", user=2, prompt="The meaning of life is")

    assert (
        "Each token was one of the 5 least likely of 50,257 words and word pieces · gpt2"
        in (await result.finished()).text
    )
    assert (await both.finished()).text.count("gave a typical token here a **1 in") == 2
    assert all(call.files["image-1.png"].startswith(b"\x89PNG") for call in (result, both))
    assert all(call.acknowledged_after < 3 for call in (long, result, both))
    await discord.press(await long.in_progress(), "Stop")
    assert "Stopped early" in (await long.finished()).text
    assert "https://discord.com/oauth2/authorize?client_id=42" in discord.log


async def test_a_user_install_in_a_server_without_the_bot_has_no_share_button(discord):
    await discord.start()
    result = await (await discord.slash("antilang", guild=7 << 22, prompt="The robot")).finished()
    assert list(result.buttons) == ["Again", "Details"]
    assert "seed" in (await (await discord.press(result, "Details")).finished()).text


async def test_every_shard_that_discord_asks_for_is_served(discord):
    discord.shards = 2
    await discord.start()
    for guild in GUILDS:
        assert "Share" in (await (await discord.slash("antilang", guild=guild, prompt="The robot")).finished()).buttons


async def test_past_a_limit_the_refusal_is_private_and_names_it(discord):
    await discord.start(step_seconds=0.05, max_batch=2, max_waiting=1)
    calls = [
        await discord.slash("antilang", user=user, prompt="The robot", max_new_tokens=99) for user in (1, 1, 1, 2, 3)
    ]
    greedy, waiting, late = await calls[2].finished(), await calls[3].in_progress(), await calls[4].finished()
    assert (greedy.private, late.private) == (True, True)
    assert "already have 2 unfinished" in greedy.text
    assert "busy: 1 requests are waiting" in late.text
    assert "number 1 in the queue" in waiting.text
    await discord.press(waiting, "Stop")
    assert "Stopped before" in (await waiting.finished()).text


async def test_a_backup_taken_while_the_bot_runs_restores(discord, tmp_path):
    await discord.start()
    kept = await (await discord.slash("antilang", prompt="The robot")).finished()
    assert await asyncio.to_thread(main, ["backup", "copy.db"]) == 0
    assert await asyncio.to_thread(main, ["backup", "copy.db"]) == 2
    discord.process.kill()
    await discord.process.wait()

    shutil.rmtree(discord.database.parent)
    discord.database.parent.mkdir()
    shutil.copy(tmp_path / "copy.db", discord.database)
    await discord.start()

    details = await (await discord.press(kept, "Details")).finished()
    assert kept.text.split("\n")[1] in details.text

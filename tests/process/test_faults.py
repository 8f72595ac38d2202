import asyncio
import random
import re
import signal
import sqlite3
from contextlib import closing

import pytest


def stored(discord, query):
    # Read-only, so that it is the next bot that has to recover the log.
    with closing(sqlite3.connect(f"{discord.database.as_uri()}?mode=ro", uri=True)) as connection:
        return connection.execute(query).fetchall()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
async def test_a_signal_saves_what_runs_tells_who_waits_and_exits_cleanly(discord, number):
    await discord.start(step_seconds=0.4, max_batch=2)
    calls = [await discord.slash("antilang", user=user, prompt="The robot", max_new_tokens=300) for user in range(1, 5)]
    for call in calls:
        await call.in_progress()
    discord.faults = [429]  # It holds one reply back, and with it the exit, while a late command comes.
    discord.process.send_signal(number)
    await asyncio.wait([asyncio.create_task(call.finished()) for call in calls], return_when=asyncio.FIRST_COMPLETED)
    late = await discord.slash("antilang", user=9, prompt="The robot")

    assert await asyncio.wait_for(discord.process.wait(), 10) == 0
    assert all("Cut short by a restart" in call.text for call in calls[:2])
    assert all("The bot is restarting" in call.text for call in (*calls[2:], late))
    assert stored(discord, "SELECT finish, length(tokens) > 0 FROM generations") == [("shutdown", 1)] * 2


async def test_a_signal_while_a_model_loads_exits_cleanly(discord):
    discord.process = await discord.spawn(models=["gpt2"])
    while not discord.database.exists():
        await asyncio.sleep(0.05)
    await asyncio.sleep(0.5)
    discord.process.terminate()
    assert await asyncio.wait_for(discord.process.wait(), 10) == 0


async def test_after_twenty_kills_every_result_posted_as_finished_is_stored(discord):
    chance = random.Random(0)

    async def member(user):
        for _ in range(100):
            await (await discord.slash("compare", user=user, prompt="The robot")).finished()

    for _ in range(20):
        await discord.start()
        await (await discord.slash("antilang", prompt="The robot")).finished()
        crowd = [asyncio.create_task(member(user)) for user in range(2, 10)]
        await asyncio.sleep(chance.uniform(0.05, 0.6))
        discord.process.kill()
        await discord.process.wait()
        for task in crowd:
            task.cancel()
        await asyncio.gather(*crowd, return_exceptions=True)

        posted = {(int(n[1]), call.id) for call in discord.calls.values() if (n := re.search(r"· #(\d+)", call.text))}
        assert stored(discord, "PRAGMA integrity_check") == [("ok",)]
        assert posted <= set(stored(discord, "SELECT id, message_id FROM runs"))
        assert stored(discord, "SELECT id FROM runs WHERE id NOT IN (SELECT run_id FROM generations)") == []
    assert len(posted) > 40


async def test_a_dropped_gateway_is_resumed_and_a_running_job_still_lands(discord):
    await discord.start(step_seconds=0.02)
    running = await discord.slash("antilang", prompt="The robot")
    await running.until(lambda: running.acknowledged_after)
    await discord.drop_gateway()
    after = await discord.slash("generate", prompt="The robot", max_new_tokens=1)
    assert all(["Again" in (await call.finished()).buttons for call in (running, after)])
    assert discord.resumes == 1


async def test_after_a_429_stale_progress_is_dropped_and_the_result_lands_last(discord):
    await discord.start(step_seconds=0.03)
    discord.faults = [429]
    call = await (await discord.slash("antilang", prompt="The robot", max_new_tokens=100)).finished()
    await asyncio.sleep(0.5)
    assert len(call.states) <= 3
    assert "Again" in call.buttons


async def test_a_server_error_on_the_final_edit_is_retried_with_the_image(discord):
    await discord.start()
    discord.faults = [502]
    call = await (await discord.slash("antilang", prompt="The robot")).finished()
    assert (discord.faults, call.files["image-1.png"][:4]) == ([], b"\x89PNG")


@pytest.mark.parametrize("token", ["wrong", "wrong\ntoken"])
async def test_a_wrong_token_is_one_line_and_no_hang(discord, token):
    discord.process = await discord.spawn(token=token)
    assert await asyncio.wait_for(discord.process.wait(), 30) == 2
    assert discord.log.splitlines()[-1].startswith("Discord refused the token.")


async def test_a_second_process_on_the_same_folder_is_refused(discord):
    await discord.start()
    assert await asyncio.wait_for((await discord.spawn()).wait(), 30) == 2
    assert "already running" in discord.log
    assert "Again" in (await (await discord.slash("antilang", prompt="The robot")).finished()).buttons

import asyncio
import random
import re
import signal
import sqlite3
from contextlib import closing

import pytest

from bot.cli import main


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
        for channel in range(1, 101):  # In one channel, a fast machine would soon get its results in private.
            await (await discord.slash("compare", user=user, channel=channel, prompt="The robot")).finished()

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


async def test_progress_that_a_kill_left_behind_is_mended_at_the_next_start(discord):
    await discord.start(step_seconds=0.05)
    finished = await (await discord.slash("antilang", prompt="The robot")).finished()
    cut_off = [
        await discord.slash("antilang", prompt="The robot", max_new_tokens=300, private=p) for p in (True, False)
    ]
    for call in cut_off:
        await call.in_progress()
    discord.process.kill()
    await discord.process.wait()

    await discord.start()

    assert all(["was restarted" in (await call.finished()).text for call in cut_off])
    assert (len(finished.states) > 1, "Again" in finished.buttons) == (True, True)


async def test_another_applications_token_is_refused_until_the_folder_is_moved(discord):
    await discord.start()
    await discord.logged("Ready in 2 servers")
    discord.process.terminate()
    await discord.process.wait()
    discord.application, discord.guilds = {"id": "43"}, ()

    assert await asyncio.wait_for((await discord.spawn()).wait(), 30) == 2
    assert discord.log.splitlines()[-1].endswith("antilang move 43")
    assert stored(discord, "SELECT count(*) FROM guilds WHERE removed_at NOTNULL") == [(0,)]

    assert await asyncio.to_thread(main, ["move", "43"]) == 0
    await discord.start()
    await discord.logged("Ready in 0 servers")


async def test_a_removal_during_a_lost_session_is_noticed_and_logged(discord):
    await discord.start()
    await discord.logged("Ready in 2 servers")
    kept, removed = discord.guilds
    discord.guilds = (kept,)
    await discord.lose_session()
    await discord.logged(f"No longer in server {removed}")
    assert stored(discord, "SELECT id FROM guilds WHERE removed_at NOTNULL") == [(removed,)]


async def test_a_refused_sync_gives_discords_reason_and_what_to_do(discord):
    discord.sync_refusal = {"code": 50240, "message": "You cannot remove this app's Entry Point command"}
    assert await asyncio.wait_for((await discord.spawn()).wait(), 30) == 2
    assert re.search("refused the bot's commands: .*Entry Point.* Turn Activities off", discord.log.splitlines()[-1])


@pytest.mark.parametrize(("allowed", "installs"), [({"0": {}}, [0]), ({"0": {}, "1": {}}, [0, 1])])
async def test_commands_are_registered_for_user_installs_only_if_the_application_allows_them(
    discord, allowed, installs
):
    discord.application["integration_types_config"] = allowed
    await discord.start()
    assert max(command["integration_types"] for command in discord.commands) == installs

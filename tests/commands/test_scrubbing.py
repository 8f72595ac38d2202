"""Deleted data leaves the database file, without a stall."""

import asyncio
import shutil
import time
from functools import partial

import pytest

from bot.domain.runs import RunRequest
from bot.domain.viewer import Viewer
from bot.service import Service
from bot.store import Store
from bot.store.database import Database
from tests.commands.test_privacy import delete, erase, withdraw
from tests.support.models import written


async def finish_exploring(world, _):
    await (await (await world.run("explore", prompt="The robot")).press("Draw a token")).press("Finish")


@pytest.fixture
async def due(world):
    """A deletion whose last bytes are still in the file."""
    await delete(world, await world.make())
    world.leave_stray_copy("stray-copy")


def scrubbed(world):
    return b"stray-copy" not in world.database_bytes()


@pytest.mark.parametrize("action", [delete, withdraw, erase, finish_exploring])
@pytest.mark.parametrize("when", ["sweep", "restart"])
async def test_any_deletion_is_cleared_from_the_file_later_and_never_by_the_members_own_action(world, action, when):
    result = await world.make()
    await result.share()
    world.leave_stray_copy("stray-copy")
    await action(world, result)
    assert not scrubbed(world)
    await getattr(world, when)()
    assert scrubbed(world)
    assert world.sql("SELECT * FROM meta WHERE key = 'scrub due'") == []


async def test_without_a_deletion_nothing_is_rewritten(world):
    await world.make()
    world.leave_stray_copy("stray-copy")
    await world.sweep()
    await world.restart()
    assert not scrubbed(world)


@pytest.mark.usefixtures("due")
async def test_a_bot_that_is_never_quiet_is_scrubbed_within_a_day(world):
    world.service.admission.begin_interaction(5)
    await world.sweep()
    assert not scrubbed(world)
    world.sql("UPDATE meta SET value = value - 21 * 3600 WHERE key = 'scrub due'")
    await world.sweep()
    assert scrubbed(world)


@pytest.mark.usefixtures("due")
async def test_deleting_again_and_again_does_not_bring_a_rewrite_at_every_sweep(world):
    await world.sweep()
    await delete(world, await world.make())
    world.leave_stray_copy("stray-copy")
    await world.sweep()
    assert not scrubbed(world)
    await world.env.advance_time(4 * 3600)
    assert scrubbed(world)


@pytest.mark.usefixtures("due")
async def test_a_tight_disk_is_left_alone_and_the_log_says_why(world, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _, usage=shutil.disk_usage("."): usage._replace(free=200_000))  # noqa: B008
        await world.sweep()
    assert (scrubbed(world), "free disk space" in caplog.text) == (False, True)
    await world.sweep()
    assert scrubbed(world)


@pytest.mark.parametrize("cause", ["a write", "a stop"])
async def test_a_rewrite_gives_way(config, toy, monkeypatch, cause):
    scrub, begun, loop = Database.scrub, asyncio.Event(), asyncio.get_running_loop()

    def slowly(database, give_way):
        return scrub(database, lambda: (loop.call_soon_threadsafe(begun.set), time.sleep(0.05), give_way())[-1])

    monkeypatch.setattr(Database, "scrub", slowly)
    async with Service.open(config, [toy]) as service:
        generation, member = written(toy, "the cat"), Viewer(1, 2, 3)
        save = partial(service.runs.save, RunRequest((generation.request,)), member, None, [generation])
        for _ in range(1000):
            await save()
        await service.runs.delete(member, 1)
        scrubbing = asyncio.create_task(service.scrubber.if_it_is_time())
        await begun.wait()
        if cause == "a stop":
            await service.scrubber.stop()
        run = await save()
        await scrubbing
        assert await service.runs.get(member, run.id) == run
    async with Database.open(config.database) as database:
        assert await Store(database).meta.scrub_due_since() is not None

import asyncio
import io
import json
import logging
from zipfile import ZipFile

import pytest
from simcord.backend.serializers import guild_create_payload

from antilang.render.decoding import unmasked
from bot.domain.viewer import Viewer
from bot.store import Store
from bot.store.database import Database


def unzipped(data):
    with ZipFile(io.BytesIO(data)) as archive:
        return {name: json.loads(archive.read(name)) for name in archive.namelist()}


async def leave_traces(world):
    """Have Alice do everything that is stored, and return her result and Bob's."""
    hers, his = await world.make("alice-prompt"), await world.make("bob-prompt", by=world.bob)
    await hers.share("alice-title")
    await his.share()
    await (await world.run("gallery show", number="2")).press("⭐ 0")
    await his.report(world.alice, "alice-reason")
    await world.run("explore", prompt="alice-exploring")
    await world.run("score", text="alice-scored")
    await (await world.run("gallery top")).press("Post here")
    for game in [
        await world.run("guess", by=who, prompt=f"{who.user.name}-guessing said the")
        for who in (world.alice, world.bob)
    ]:
        await game.press("cat", by=world.alice)
    world.sql(f"INSERT INTO progress_messages VALUES (1, {world.guild.id}, 1, 1, 'token')")
    world.sql(f"INSERT INTO blocks (guild_id, user_id, name) VALUES ({world.guild.id}, 5, 'troll')")
    return hers, his


async def test_about_says_what_is_kept(world):
    about = await world.run("privacy about")
    assert about.private
    assert "erased 30 days after" in about.text


async def test_export_has_all_of_a_members_data_and_nobody_elses(world):
    hers, _ = await leave_traces(world)
    export = await world.run("privacy export")
    files = unzipped(export.files["antilang-data-1.zip"])
    assert export.private
    assert files.keys() == {"account.json", "runs/1.json"}
    assert files["runs/1.json"]["result"] == await hers.record()
    assert files["runs/1.json"]["share"]["title"] == "alice-title"
    account = files["account.json"]
    assert (account["starred"], account["reports"][0]["reason"]) == ([2], "alice-reason")
    assert account["explorations"][0]["prompt"] == "alice-exploring"
    assert ([game["text"] for game in account["games"]], len(account["votes"])) == (["alice-guessing said the"], 2)


async def test_a_large_export_is_split_under_the_upload_limit(world):
    for _ in range(8):
        await world.make()
    parts = [part async for part in world.service.privacy.export(Viewer(world.alice.id, None, 0), unmasked, 8000)]
    assert len(parts) > 1
    assert all(len(data) <= 8000 for _, data in parts)
    assert sum(len(unzipped(data)) for _, data in parts) == 9


async def test_delete_erases_everything_from_the_file_and_from_the_gallery(world, finds, model):
    await leave_traces(world)
    asked = await world.run("privacy delete")
    assert b"alice-prompt" in world.database_bytes()
    model.seconds = 0.2
    running = asyncio.create_task(world.make("alice-running", max_new_tokens=300))
    while world.service.admission.backlog == (0, 0):
        await asyncio.sleep(0.01)

    asked.fire("erase")

    assert (await running).text == "This was cancelled."
    assert asked.text == "Your data is erased."
    assert not any("alice-" in post.text for post in world.in_public())
    await world.sweep()
    assert b"alice-" not in world.database_bytes()
    assert world.alice.id.to_bytes(8) not in world.database_bytes()
    (post,) = world.posts(finds)
    assert "bob-prompt" in post.text
    assert "⭐ 0" in post.buttons


async def test_a_run_that_another_member_made_from_ones_own_stays_whole(world):
    his = await (await world.make("alice-prompt")).press("Again", by=world.bob)
    await (await world.run("privacy delete")).press("Erase everything")
    assert (await his.record())["prompt"] == "alice-prompt"


async def age(world, days):
    world.sql(f"UPDATE guilds SET removed_at = removed_at - {days} * 86400")
    await world.env.advance_time(16 * 60)


async def test_a_servers_data_goes_thirty_days_after_the_bot_is_removed(world, finds, caplog):
    caplog.set_level(logging.INFO, "bot")
    await leave_traces(world)
    await world.env.create_user("dana").slash("antilang", prompt="in a DM")
    world.env.backend.remove_guild(world.guild.id)
    await world.env.settle()
    await age(world, 29)
    assert world.count("runs") == 3
    await age(world, 2)
    assert [world.count(table) for table in ("runs", "shares", "stars", "reports", "posts", "guilds")] == [
        1,
        0,
        0,
        0,
        0,
        0,
    ]
    assert b"alice-" not in world.database_bytes()
    assert all(f"{said} server {world.guild.id}" in caplog.text for said in ("No longer in", "Erased the data of"))


async def test_being_invited_back_keeps_the_data(world):
    await world.make()
    backend = world.env.backend
    backend.emit("GUILD_DELETE", {"id": str(world.guild.id)})
    await world.env.settle()
    await age(world, 29)
    assert world.sql("SELECT removed_at FROM guilds") != [(None,)]
    backend.emit("GUILD_CREATE", guild_create_payload(backend, backend.get_guild(world.guild.id)))
    await world.env.settle()
    await age(world, 2)
    assert world.count("runs") == 1


async def test_an_outage_is_not_a_removal(world):
    world.env.backend.emit("GUILD_DELETE", {"id": str(world.guild.id), "unavailable": True})
    await age(world, 31)
    assert world.sql("SELECT removed_at FROM guilds") == [(None,)]


async def test_a_removal_while_the_bot_was_offline_is_noticed(world):
    world.sql("INSERT INTO guilds (id) VALUES (5)")
    await world.restart()
    assert world.sql("SELECT id FROM guilds WHERE removed_at NOTNULL") == [(5,)]


def tables(world):
    return {name for (name,) in world.sql("SELECT name FROM sqlite_schema WHERE type = 'table'")} - {"sqlite_sequence"}


def tables_holding(world, snowflake):
    return {table for table in tables(world) if any(snowflake in row for row in world.sql(f"SELECT * FROM {table}"))}


async def test_every_table_belongs_to_exactly_one_store(world):
    async with Database.open(world.config.database, exclusive=False) as database:
        assert sorted(table for store in Store(database).all for table in store.tables) == sorted(tables(world))


@pytest.mark.parametrize("erased", ["member", "server"])
async def test_no_table_keeps_an_erased_id(world, finds, erased):
    await leave_traces(world)
    assert [table for table in tables(world) if not world.count(table)] == [], "have leave_traces fill these"
    snowflake = world.alice.id if erased == "member" else world.guild.id
    assert len(tables_holding(world, snowflake)) >= 5

    if erased == "member":
        await (await world.run("privacy delete")).press("Erase everything")
    else:
        world.env.backend.remove_guild(world.guild.id)
        await world.env.settle()
        await age(world, 31)

    assert tables_holding(world, snowflake) == set()


async def delete(world, result):
    return await (await (await result.press("Details")).press("Delete")).press("Delete")


async def withdraw(world, result):
    return await (await result.press("Share")).press("Withdraw")


async def erase(world, result):
    return await (await world.run("privacy delete")).press("Erase everything")


@pytest.mark.parametrize("action", [delete, withdraw, erase])
@pytest.mark.parametrize("obstacle", ["403", "no View Channel", "403, channel unknown to the bot", None])
async def test_no_reply_claims_that_a_message_is_gone_when_it_is_not(world, finds, monkeypatch, action, obstacle):
    result = await world.make(private=True)
    await result.share()
    if obstacle == "no View Channel":
        await world.deny_bot(finds, view_channel=True)
    elif obstacle:
        world.env.inject_error("DELETE", "/channels/*", status=403, code=50001, times=9)
    if obstacle and "unknown" in obstacle:
        monkeypatch.setattr(world.bot, "get_channel", lambda _: None)
    done = await action(world, result)
    still_up = f"could not take 1 message out of {finds.mention}" in done.text
    assert (still_up, len(world.in_public(finds))) == ((True, 1) if obstacle else (False, 0))


async def test_a_message_that_erasure_could_not_reach_loses_its_text_at_the_next_press(world):
    result, other = await world.make("alice-prompt"), await world.make(by=world.bob)
    await world.deny_bot(world.channel, view_channel=True)
    await erase(world, result)
    await other.send("details:1")
    assert "The robot" in other.text
    await result.press("Details", by=world.bob)
    assert (result.text, result.files) == ("This was deleted.", {})


async def test_every_later_deletion_also_says_that_a_message_is_still_up(world, finds):
    result = await world.make(private=True)
    await result.share()
    await world.posts(finds)[0].report(world.bob)
    await world.deny_bot(finds, view_channel=True)
    replies = [await action(world, result) for action in (withdraw, delete, erase)]
    replies.append(await (await world.run("reports", by=world.mod)).press("Remove result"))
    assert ["Still up" in reply.text for reply in replies] == [True] * 4

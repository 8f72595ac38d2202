import asyncio

from bot.cli import main
from tests.support.world import Shown


async def block_author_of(world, result):
    return await (await (await result.press("Details", by=world.mod)).press("Remove")).press("Remove and block")


async def test_blocking_takes_down_all_that_others_can_see_of_a_member_in_that_server(world, finds, staff):
    elsewhere = world.env.create_guild("Elsewhere")
    alice_there, channel = elsewhere.add_member(world.alice.user), elsewhere.create_text_channel("general")
    await world.env.settle()
    await world.make(by=alice_there, where=channel)
    await world.make("kept", private=True)
    await (await world.make(private=True)).share()
    await world.run("score", text="the cat")
    await world.run("explore", prompt="the cat")
    await world.make()
    bobs = await world.make(by=world.bob)

    done = await block_author_of(world, await world.make())

    assert done.text.endswith("and blocked them.")
    assert ([post.message.id for post in world.in_public()], world.in_public(finds)) == ([bobs.message.id], [])
    assert world.sql("SELECT id FROM runs ORDER BY id") == [(1,), (2,), (5,)]
    assert "and blocked them" in world.in_public(staff)[0].text
    assert not (await world.make(by=alice_there, where=channel)).private


async def test_a_blocked_member_has_only_privacy_until_an_admin_lifts_the_block(world):
    bobs = await world.make(by=world.bob)
    await bobs.share()
    await block_author_of(world, await world.make())
    assert (await world.run("privacy export")).files
    await (await world.run("privacy delete")).press("Erase everything")
    await world.restart()

    tries = [await world.make(), await world.run("help"), await world.run("gallery new")]
    tries += [await bobs.press(label, by=world.alice) for label in ("Again", "Details")]
    assert all(each.private and "have blocked you" in each.text for each in tries)
    assert await world.alice.autocomplete(world.channel, "gallery show", "number", "1") == []

    listed = await world.run("settings blocks", by=world.admin)
    assert f"`alice` ({world.alice.mention})" in listed.text
    assert "Manage Server" in (await listed.send(f"lift_block:{world.alice.id}", by=world.mod)).text
    assert "Nobody is blocked" in (await listed.press("Lift")).text
    assert not (await world.make()).private


async def test_a_blocked_members_running_job_is_never_posted(world, model):
    first = await world.make()
    model.seconds = 0.05
    running = asyncio.create_task(world.make("late", max_new_tokens=300))
    while world.service.admission.backlog == (0, 0):
        await asyncio.sleep(0.01)
    first.fire("remove:1:0:1", by=world.mod)
    assert (await running).text == "This was cancelled."
    assert world.count("runs") == 0


async def test_an_admin_cannot_be_locked_out_and_a_channels_moderator_cannot_block(world):
    await block_author_of(world, await world.make(by=world.admin))
    assert "Lift" in (await world.run("settings blocks", by=world.admin)).buttons

    await world.overwrite(world.channel, world.bob, manage_messages=True)
    asked = await (await (await world.make()).press("Details", by=world.bob)).press("Remove")
    assert list(asked.buttons) == ["Remove", "Cancel"]
    assert "whole server" in (await asked.send(asked.buttons["Remove"]["custom_id"][:-1] + "1")).text


async def test_the_operator_blocks_a_member_from_dms_while_the_bot_runs(world, capsys):
    user = world.alice.user

    async def in_a_dm():
        return Shown.after(world, user, await user.slash("antilang", prompt="The robot"))

    await world.make()
    await world.restart()
    await in_a_dm()
    await (await in_a_dm()).report(user)
    await asyncio.to_thread(main, ["reports", "--block", "1"])
    assert f"Blocked: user {user.id}, alice" in capsys.readouterr().out
    assert world.sql("SELECT id FROM runs ORDER BY id") == [(1,)]
    assert "operator has blocked you" in (await in_a_dm()).text
    assert not (await world.make()).private

    await asyncio.to_thread(main, ["reports", "--unblock", str(user.id)])
    assert "Again" in (await in_a_dm()).buttons


async def test_a_share_that_was_waiting_for_the_screen_does_not_outlast_a_block(world, finds, monkeypatch):
    result, check = await world.make(private=True), world.service.screen.check

    async def blocked_meanwhile(*args, **kwargs):
        await world.service.blocks.block(world.guild.id, world.alice.id, "alice")
        return await check(*args, **kwargs)

    monkeypatch.setattr(world.service.screen, "check", blocked_meanwhile)
    assert "have blocked you" in (await result.share()).text
    assert world.posts(finds) == []

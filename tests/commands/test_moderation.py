import asyncio

import pytest

from bot.cli import main
from tests.support.world import Screen


async def test_without_a_channel_reports_wait_in_a_list(world):
    first, second = await world.make("first text"), await world.make("second text", private=True)
    assert "with the moderators" in (await first.report(world.bob)).text
    assert "already reported" in (await first.report(world.bob)).text
    await second.report(world.alice)

    listed = await world.run("reports", by=world.mod)
    assert listed.private
    assert all(part in listed.text for part in ("2 open reports", "first text", "second text", "`Rude`"))
    assert [data.split(b" ")[0] for data in listed.files.values()] == [b"first", b"second"]
    assert "Manage Messages" in (await first.send("uphold:1:0", by=world.bob)).text
    assert "1 open report" in (await listed.send("dismiss:1:0")).text
    assert "0 open reports" in (await listed.press("Remove result")).text
    assert world.sql("SELECT id FROM runs") == [(1,)]


async def test_a_report_goes_to_the_moderators_channel_and_removal_takes_every_post(world, finds):
    staff = await world.add_channel("staff", readers=[world.mod, world.admin])
    await world.run("settings reports", by=world.admin, channel=staff)
    result = await world.make()
    await result.share()
    await world.posts(finds)[0].report(world.bob)
    await world.restart()

    await world.posts(staff)[0].press("Remove result", by=world.mod)

    assert result.result.response is None
    assert [post for channel in (finds, staff) for post in world.posts(channel) if not post.private] == []
    assert (world.count("runs"), world.count("posts"), world.count("reports")) == (0, 0, 0)


async def test_a_moderator_removes_a_result_from_details_and_others_cannot(world):
    result = await world.make()
    assert "Manage Messages" in (await result.send("remove:1:0", by=world.bob)).text
    await (await (await result.press("Details", by=world.mod)).press("Remove")).press("Remove")
    assert (result.result.response, world.count("runs")) == (None, 0)


async def test_another_servers_moderator_cannot_act_on_a_report(world):
    await (await world.make()).report(world.bob)
    elsewhere = world.env.create_guild("Elsewhere")
    eve, channel = world.member("eve", elsewhere, administrator=True), elsewhere.create_text_channel("general")
    await world.env.settle()
    listed = await world.run("reports", by=eve, where=channel)
    assert "0 open reports" in listed.text
    assert "not open" in (await listed.send("uphold:1:0")).text


async def test_a_report_from_a_dm_goes_to_the_operator(world, capsys):
    user = world.env.create_user("dana")
    result = Screen.after(world, user, await user.slash("antilang", prompt="The robot"))
    assert "with the operator" in (await result.report(user, "Bad\x1b[2J")).text
    await asyncio.to_thread(main, ["reports"])
    await asyncio.to_thread(main, ["reports", "--remove", "1"])
    out = capsys.readouterr().out
    assert "Report 1, on result #1: Bad‹1B›[2J" in out
    assert "No reports are waiting" in out
    await world.restart()
    assert (result.result.response, world.count("runs")) == (None, 0)


@pytest.mark.parametrize("name", ["settings", "reports"])
async def test_the_bot_checks_permissions_even_if_the_server_opens_the_command(world, name):
    (command,) = (command for command in await world.bot.tree.fetch_commands() if command.name == name)
    world.guild.set_command_permissions(command, {world.guild.default_role: True})
    refusal = await world.run("settings cooldown", seconds=5) if name == "settings" else await world.run(name)
    assert refusal.private
    assert "That needs the Manage" in refusal.text


async def test_a_channel_is_checked_before_it_is_set(world):
    channel = await world.add_channel("finds")
    await world.deny_bot(channel, attach_files=True, read_message_history=True)
    refusal = await world.run("settings gallery", by=world.admin, channel=channel)
    assert "lacks: Attach Files, Read Message History" in refusal.text
    assert "Everyone can read" in (await world.run("settings reports", by=world.admin, channel=world.channel)).text
    assert channel.mention not in (await world.run("settings show", by=world.admin)).text


@pytest.mark.usefixtures("gpt2")
async def test_the_default_model_the_cap_and_the_cooldown_hold_after_a_restart(world):
    long = await world.make(max_new_tokens=9)
    await world.run("settings model", by=world.admin, model="gpt2")
    assert "own limit of 300" in (await world.run("settings tokens", by=world.admin, cap=301)).text
    await world.run("settings tokens", by=world.admin, cap=3)
    await world.run("settings cooldown", by=world.admin, seconds=60)
    await world.restart()

    assert "at most 3" in (await world.make(max_new_tokens=4)).text
    result = await world.run("antilang", prompt="Hi")
    assert "gpt2" in result.text
    assert " 3 tokens" in result.alt
    assert "Try again in 60 s" in (await long.press("Again")).text
    assert " 3 tokens" in (await long.press("Again", by=world.bob)).alt
    await world.env.advance_time(61)
    assert not (await long.press("Again")).private


async def test_a_server_adds_masked_words_and_can_unmask_age_restricted_channels(world):
    adult = await world.add_channel("adult")
    await world.run("settings mask", by=world.admin, words=" Turnip, swede,")
    assert "****** ***** ****" in (await world.make("turnip SWEDE shit", where=adult)).text
    await world.run("settings unmask", by=world.admin, words="swede")
    await world.run("settings age-restricted", by=world.admin, masking=False)
    assert "turnip swede shit" in (await world.make("turnip swede shit", where=adult)).text
    assert "****** swede ****" in (await world.make("turnip swede shit")).text
    assert "2 to 30 characters" in (await world.run("settings mask", by=world.admin, words="a")).text


async def test_reports_never_go_to_a_channel_that_members_can_read(world):
    staff = await world.add_channel("staff", readers=[world.admin])
    await world.overwrite(world.channel, world.bob, view_channel=False)
    assert "Everyone can read" in (await world.run("settings reports", by=world.admin, channel=world.channel)).text
    await world.run("settings reports", by=world.admin, channel=staff)
    await world.overwrite(staff, world.guild.default_role, view_channel=True)
    await (await world.make(private=True)).report(world.alice)
    assert (world.posts(staff), world.count("reports")) == ([], 1)


async def test_the_moderator_of_one_channel_removes_only_what_was_made_there(world):
    own = await world.add_channel("bobs")
    await world.overwrite(own, world.bob, manage_messages=True)
    await (await world.make()).share()
    details = await (await world.run("gallery show", by=world.bob, where=own, number="1")).press("Details")
    assert "Remove" not in details.buttons
    assert "where the result was made" in (await details.send("remove:1:0")).text
    assert "Remove" in (await (await world.make(where=own)).press("Details", by=world.bob)).buttons


async def test_a_message_out_of_the_bots_reach_is_named_and_not_asked_for(world):
    result = await world.make()
    await world.deny_bot(world.channel, view_channel=True)
    done = await (await (await result.press("Details", by=world.mod)).press("Remove")).press("Remove")
    assert f"could not take its message out of {world.channel.mention}" in done.text
    assert not any(request.method == "DELETE" for request in world.env.http_requests)
    await world.deny_bot(world.channel)
    assert result.result.response is None


async def test_a_change_of_settings_reaches_posts_that_exist_or_wait(world, finds):
    await (await world.make("turnip")).share()
    await world.run("settings mask", by=world.admin, words="turnip")
    assert "turnip" not in world.posts(finds)[0].text

    await world.deny_bot(finds, send_messages=True)
    await (await world.make()).share()
    moved = await world.add_channel("moved")
    await world.run("settings gallery", by=world.admin, channel=moved)
    assert [post.number for post in world.posts(moved)] == [2]


async def test_a_gallery_that_loses_its_age_restriction_loses_the_posts_that_need_it(world):
    gallery = await world.add_channel("adult-finds")
    await world.run("settings gallery", by=world.admin, channel=gallery)
    for where in (await world.add_channel("adult"), world.channel):
        await (await world.make(where=where)).share()
    assert len(world.posts(gallery)) == 2
    world.env.backend.edit_channel(gallery.id, {"name": "finds"})
    await world.env.settle()
    assert [post.number for post in world.posts(gallery) if post.buttons] == [2]

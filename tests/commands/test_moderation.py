import asyncio

import pytest

from bot.cli import main
from tests.support.world import Shown


async def test_without_a_channel_reports_wait_in_a_list(world):
    first, second = await world.make("first text"), await world.make("second text", private=True)
    assert "with the moderators" in (await first.report(world.bob)).text
    assert "already reported" in (await first.report(world.bob)).text
    await second.report(world.alice)

    listed = await world.run("reports", by=world.mod)
    assert listed.private
    assert all(part in listed.text for part in ("2 open reports", "first text", "second text", "`Rude`"))
    assert "Manage Messages" in (await first.send("uphold:1:0", by=world.bob)).text
    assert "1 open report" in (await listed.send("dismiss:1:0")).text
    assert "0 open reports" in (await listed.press("Remove result")).text
    assert world.sql("SELECT id FROM runs") == [(1,)]


async def test_a_report_goes_to_the_moderators_channel_and_removal_takes_every_post(world, finds, staff):
    result = await world.make()
    await result.share()
    await world.posts(finds)[0].report(world.bob)
    await world.restart()

    await world.posts(staff)[0].press("Remove result", by=world.mod)

    assert result.result.response is None
    assert world.in_public(finds) == []
    assert [post.text for post in world.in_public(staff)] == [
        f"`mod` ({world.mod.mention}) removed result #1 by `alice` ({world.alice.mention})."
    ]
    assert (world.count("runs"), world.count("reports"), world.sql("SELECT note FROM posts")) == (0, 0, [("",)])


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
    result = Shown.after(world, user, await user.slash("antilang", prompt="The robot"))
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
    assert f"could not take 1 message out of {world.channel.mention}" in done.text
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
    assert world.count("shares") == 2


async def test_a_server_masks_whole_words_unless_it_writes_wildcards_and_can_allow_a_built_in_word(world):
    await world.run("settings mask", by=world.admin, words="die, kill, *berry")
    assert "My diet skills: ***, ****, blue*****" in (await world.make("My diet skills: die, kill, blueberry")).text
    assert "`coon`" in (await world.run("settings unmask", by=world.admin, words="coon, berry")).text
    result = await world.make("coon blueberry")
    assert ("coon blueberry" in result.text, result.private) == (True, False)
    assert "nothing was changed" in (await world.run("settings unmask", by=world.admin, words="table")).text
    await world.run("settings mask", by=world.admin, words="coon")
    assert (await world.make("coon")).private


@pytest.mark.parametrize("lost", ["send_messages", "use_application_commands"])
async def test_a_member_who_may_not_post_here_cannot_do_so_by_pressing(world, finds, lost):
    own, view = await world.make(by=world.bob), await world.run("explore", by=world.bob, prompt="The robot")
    await world.overwrite(world.channel, world.bob, **{lost: False})

    for pressed in (
        await own.press("Again"),
        await (await own.press("Details")).press("Continue"),
        await view.press("Draw a token"),
    ):
        assert pressed.private
        assert "you cannot send messages or use commands" in pressed.text
    assert "you need permission" in (await own.press("Share")).text
    assert "you need permission" in (await own.send("share:1", title="x")).text
    assert ([post.message.id for post in world.in_public()], world.posts(finds)) == ([own.message.id], [])


async def test_everything_public_names_who_asked_for_it(world):
    dana = world.member("`dana` @everyone")
    shown = [await (await world.make()).press("Again", by=dana)]
    shown += [await world.run("score", by=dana, text="the cat"), await world.run("explore", by=dana, prompt="the cat")]
    assert all("Asked for by `ˋdanaˋ @everyone`" in each.text for each in shown)


async def test_a_channel_gets_twelve_public_results_a_minute_and_a_server_can_change_that(world):
    assert [(await world.make(max_new_tokens=1)).private for _ in range(12)] == [False] * 12
    late = await world.run("score", by=world.bob, text="the cat")
    assert (late.private, "all the public results" in late.text) == (True, True)
    assert not (await world.make(where=await world.add_channel("other"))).private
    await world.env.advance_time(61)
    assert not (await world.make()).private
    await world.run("settings public", by=world.admin, per_minute=0)
    assert "keeps all results private" in (await world.make()).text


PUBLIC = [("score", {"text": "zebra crossing"}), ("explore", {"prompt": "zebra crossing"})]


@pytest.mark.parametrize(("command", "options"), PUBLIC)
async def test_a_score_or_exploration_is_deleted_by_its_author_or_a_moderator_and_nobody_else(world, command, options):
    first, second = await world.run(command, **options), await world.run(command, **options)
    assert "Only its author or a moderator" in (await first.press("Delete", by=world.bob)).text
    assert "Only its author" in (await first.send(f"delete_message:{first.message.id}", by=world.bob)).text
    assert "Manage Messages" in (await first.send(f"remove_message:{first.message.id}:0", by=world.bob)).text
    assert (await (await first.press("Delete")).press("Delete")).text == "It is deleted."
    await (await second.press("Delete", by=world.mod)).press("Remove")
    assert (world.in_public(), world.count("explorations"), world.count("public_messages")) == ([], 0, 0)


@pytest.mark.parametrize(("command", "options"), PUBLIC)
async def test_a_score_or_exploration_is_reported_with_its_text_and_removed_from_the_report(world, command, options):
    shown = await world.run(command, **options)
    assert "with the moderators" in (await (await shown.press("Report", by=world.bob)).submit(reason="No")).text
    assert "already reported" in (await (await shown.press("Report", by=world.bob)).submit(reason="No")).text
    listed = await world.run("reports", by=world.mod)
    assert "```\nzebra crossing\n```" in listed.text
    await listed.press("Remove result")
    assert (world.in_public(), world.count("reports")) == ([], 0)


async def test_finishing_a_reported_exploration_does_not_save_it_from_removal(world):
    view = await (await world.run("explore", prompt="The robot")).press("Draw a token")
    await (await view.press("Report", by=world.bob)).submit(reason="No")
    await view.press("Finish")
    await (await world.run("reports", by=world.mod)).press("Remove result")
    assert (world.in_public(), world.count("runs")) == ([], 0)


async def test_a_report_outlives_its_subjects_erasure_and_its_author_can_still_be_blocked(world, staff):
    await (await world.make("Oh shit")).report(world.bob)
    await (await world.run("privacy delete")).press("Erase everything")
    assert world.in_public() == []

    (post,) = world.in_public(staff)
    assert "Oh ****" in post.text
    revealed = await post.press("Show unmasked", by=world.mod)
    assert (revealed.private, "Oh shit" in revealed.text) == (True, True)
    assert "Manage Messages" in (await revealed.send("reveal:1", by=world.bob)).text
    await (await post.press("Remove and block", by=world.mod)).press("Remove and block")
    assert "have blocked you" in (await world.make()).text


async def test_a_report_is_kept_for_thirty_days_at_most(world, staff):
    await (await world.make()).report(world.bob)
    for days, left in ((29, 1), (2, 0)):
        world.sql(f"UPDATE reports SET copied_at = copied_at - {days} * 86400")
        await world.env.advance_time(16 * 60)
        assert (world.count("reports"), len(world.in_public(staff))) == (left, left)


async def test_a_flood_of_reports_is_limited_paged_and_dismissed_at_once(world):
    results = [await world.make(f"text {number}") for number in range(6)]
    for result in results[:5]:
        await result.report(world.bob, "Flood")
    assert (
        "5 reports in the last hour" in (await (await results[5].press("Details", by=world.bob)).press("Report")).text
    )
    assert "which is the limit" in (await results[5].send("report:6:0", by=world.bob, reason="Flood")).text
    await results[5].report(world.admin, "Real")

    listed = await world.run("reports", by=world.mod)
    assert "Real" not in listed.text
    assert "Real" in (await listed.press("Next ▶")).text
    assert "page 2" in (await listed.send("dismiss:4:0")).text
    await listed.send("dismiss_all:5:0")
    assert ("1 open report" in listed.text, "Real" in listed.text) == (True, True)


@pytest.mark.parametrize("while_offline", [False, True])
async def test_a_reports_channel_that_becomes_public_loses_its_posts(world, staff, monkeypatch, while_offline):
    await (await world.make()).report(world.bob)
    await (await (await (await world.make()).press("Details", by=world.mod)).press("Remove")).press("Remove")
    assert len(world.in_public(staff)) == 2
    if while_offline:
        await world.bot.remove_cog("UpkeepCog")
    await world.overwrite(staff, world.guild.default_role, view_channel=True)
    if while_offline:
        await world.restart()
    assert (world.in_public(staff), world.count("reports")) == ([], 1)
    assert "no report is posted there" in (await world.run("settings show", by=world.admin)).text


async def test_a_report_holds_what_was_there_when_its_form_opened(world):
    view = await (await world.run("explore", prompt="The robot")).pick("yourself", 0)
    form = await view.press("Report", by=world.bob)
    await view.press("Undo")
    await form.submit(reason="No")

    result = await world.make("zebra")
    form = await (await result.press("Details", by=world.bob)).press("Report")
    await result.send("delete:1")
    await form.submit(reason="No")

    listed = await world.run("reports", by=world.mod)
    assert ("The robot went" in listed.text, "zebra" in listed.text) == (True, True)


async def test_results_that_were_kept_private_use_none_of_a_channels_places(world):
    await world.run("settings public", by=world.admin, per_minute=1)
    for _ in range(2):
        assert "flagged" in (await world.make("nasty")).text
    view = await world.run("explore", by=world.bob, prompt="The robot")
    assert not view.private
    await world.run("settings public", by=world.admin, per_minute=0)
    assert "keeps all results private" in (await view.press("Add 25 and finish")).text
    assert (world.in_public(), world.count("public_messages"), world.count("posts")) == ([], 0, 0)

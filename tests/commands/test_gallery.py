import asyncio
import re

import pytest

from bot.store.posts import PostStore


def numbers(screen):
    return [int(number) for number in re.findall(r"\*\*#(\d+)\*\*", screen.text)]


async def test_a_share_is_posted_with_its_title_and_can_be_withdrawn(world, finds):
    result = await world.run("compare", prompt="@everyone <@1> https://a.example **x**")
    assert "Only its author" in (await result.press("Share", by=world.bob)).text

    assert f"posted in {finds.mention}" in (await result.share("`my` @here find")).text
    (post,) = world.posts(finds)
    assert post.text.startswith("**`ˋmyˋ @here find`** · found by `alice`")
    assert post.files
    again = await post.press("Again")
    assert (again.number, again.private) == (2, True)

    await (await result.press("Share")).press("Withdraw")
    assert post.message.id not in [other.message.id for other in world.posts(finds)]
    assert numbers(await world.run("gallery new")) == []


async def test_sharing_asks_first_unless_everyone_could_already_see_it(world):
    staff = await world.add_channel("staff", readers=[world.alice])
    assert (await (await world.make()).press("Share")).result.modal
    assert "only you can see" in (await (await world.make(private=True)).press("Share")).text
    assert "Not everyone can read" in (await (await world.make(where=staff)).press("Share")).text
    assert world.count("shares") == 0


async def test_fifty_stars_at_once_and_a_doubled_share_give_one_post_and_the_right_count(world, finds, monkeypatch):
    monkeypatch.setattr("cogs.ui.publisher.COALESCE_SECONDS", 1)
    fans = [world.member(f"fan{i}") for i in range(50)]
    result = await world.make()
    result.fire("share:1", title="One")
    await result.send("share:1", title="Two")
    (post,) = world.posts(finds)

    presses = [post.fire(post.buttons["⭐ 0"]["custom_id"], by=fan) for fan in fans]
    await world.env.settle()

    assert all(press.acknowledged for press in presses)
    assert "⭐ 50" in post.buttons
    assert sum(r.method == "PATCH" and r.path.startswith("/channels") for r in world.env.http_requests) == 1
    await world.restart()
    assert "took your star back" in (await post.press("⭐ 50", by=fans[0])).text
    assert "your own" in (await post.press("⭐ 49", by=world.alice)).text
    starred = await (await world.run("gallery random", by=world.bob)).press("⭐ 49")
    assert {"⭐ 50", "Another"} <= starred.buttons.keys()
    assert "⭐ 50" in post.buttons


async def test_a_star_whose_edit_was_lost_shows_after_a_restart(world, finds):
    await (await world.make()).share()
    (post,) = world.posts(finds)
    world.env.inject_error("PATCH", "/channels/*", status=503)
    await post.press("⭐ 0")
    await world.restart()
    assert "⭐ 1" in post.buttons


@pytest.mark.parametrize("how", ["alone", "in bulk", "unnoticed"])
async def test_a_post_deleted_the_ordinary_way_takes_its_find_out_of_the_gallery(world, finds, monkeypatch, how):
    await (await world.make()).share()
    backend, message_id = world.env.backend, world.posts(finds)[0].message.id
    if how == "unnoticed":
        del backend.messages[finds.id][message_id]
        await (await world.run("gallery show", by=world.bob, number="#1")).press("⭐ 0")
    elif how == "in bulk":
        backend.bulk_delete_messages(finds.id, [message_id])
    else:
        backend.delete_message(finds.id, message_id)
    await world.env.settle()
    assert (numbers(await world.run("gallery new")), world.count("posts"), world.count("runs")) == ([], 0, 1)


async def test_one_find_cannot_be_posted_over_and_over(world, finds):
    result = await world.make()
    for _ in range(2):
        await (await result.share()).press("Withdraw")
    assert "shared 2 times in the last day" in (await result.press("Share")).text
    assert "which is the limit" in (await result.send("share:1", title="x")).text
    await world.env.advance_time(86401)
    assert "is in the gallery" in (await result.share()).text


async def test_a_member_shares_ten_an_hour_even_if_they_erase_their_data(world):
    for _ in range(10):
        await (await world.make(max_new_tokens=1)).share()
    await (await world.run("privacy delete")).press("Erase everything")
    assert "10 results in the last hour" in (await (await world.make()).press("Share")).text


async def test_a_find_that_was_stored_without_a_name_gets_one(world):
    await (await world.make()).share()
    world.sql("UPDATE runs SET author_name = ''")
    await world.restart()
    assert "found by `alice`" in (await world.run("gallery new")).text


async def test_a_deleted_channel_loses_no_share(world, finds):
    await (await world.make()).share()
    second = await (await world.make()).share()
    world.env.backend.delete_channel(finds.id)
    await world.env.settle()
    await (await world.make()).share()
    assert numbers(await world.run("gallery new")) == [3, 2, 1]
    assert "**Gallery channel:** none" in (await world.run("settings show", by=world.admin)).text
    assert "Still up" not in (await second.press("Withdraw")).text
    assert world.sql("SELECT run_id FROM posts") == [(1,)]


async def test_a_lost_permission_only_delays_the_post(world, finds):
    await world.deny_bot(finds, send_messages=True)
    assert "give it: Send Messages" in (await (await world.make()).share()).text
    assert "the bot lacks Send Messages" in (await world.run("settings show", by=world.admin)).text
    await world.deny_bot(finds)
    assert len(world.posts(finds)) == 1


async def test_a_post_that_discord_refused_or_would_not_delete_is_tried_again(world, finds):
    world.env.inject_error("POST", "/channels/*", status=503)
    shared = await (await world.make()).share()
    assert "will try again" in shared.text
    await world.restart()
    assert len(world.posts(finds)) == 1

    world.env.inject_error("DELETE", "/channels/*", status=403, code=50001)
    await shared.press("Withdraw")
    await world.restart()
    assert world.posts(finds) == []


@pytest.mark.parametrize("withdrawn", [False, True])
async def test_a_crash_before_discords_answer_is_stored_leaves_no_second_post_and_no_orphan(
    world, finds, monkeypatch, withdrawn
):
    async def crash(*_):
        raise asyncio.CancelledError

    with monkeypatch.context() as patch:
        patch.setattr(PostStore, "mark_shown", crash)
        await (await world.make()).share()
    assert (len(world.posts(finds)), world.sql("SELECT message_id FROM posts")) == (1, [(None,)])
    if withdrawn:
        world.sql("DELETE FROM shares")
    await world.env.advance_time(600)
    await world.restart()
    assert [(post.message.id,) for post in world.posts(finds)] == world.sql("SELECT message_id FROM posts")
    assert len(world.posts(finds)) == (not withdrawn)


async def test_the_shelves_are_ordered_and_paged(world):
    for author in [world.alice] * 6 + [world.bob]:
        await (await world.make(by=author)).share()
    for number, fan in ((2, world.bob), (2, world.mod), (3, world.bob), (7, world.mod)):
        await (await world.run("gallery show", by=fan, number=str(number))).send(f"star:{number}:0")
    world.sql("UPDATE shares SET shared_at = shared_at - 86400 * (CASE run_id WHEN 2 THEN 40 WHEN 3 THEN 9 ELSE 0 END)")

    assert numbers(await world.run("gallery top")) == [7, 6, 5, 4, 1]
    assert numbers(await world.run("gallery top", period="month")) == [7, 3, 6, 5, 4]
    page = await world.run("gallery top", period="all time")
    assert numbers(page) == [2, 7, 3, 6, 5]
    await world.restart()
    assert numbers(await page.press("Next ▶")) == [4, 1]
    assert "Next ▶" not in page.buttons
    assert numbers(await page.press("◀ Previous")) == [2, 7, 3, 6, 5]
    assert numbers(await (await world.run("gallery search", text="e ROBOT")).press("Next ▶")) == [3, 2]
    mine = await world.run("gallery mine", by=world.bob)
    assert (mine.private, numbers(mine)) == (True, [7])
    assert "Withdraw" in (await mine.press("Open")).buttons
    assert "Details" in (await (await world.run("gallery random")).press("Another")).buttons
    assert (await world.run("gallery leaders")).text.split("\n")[1:] == [
        "**1.** `alice` · ⭐ 3 from 6 finds",
        "**2.** `bob` · ⭐ 1 from 1 find",
    ]


async def test_search_is_a_plain_substring_search(world):
    for prompt in ("I DON’T", "?????-", "100%", "a\0Nitrome", "x_y"):
        await (await world.make(prompt, max_new_tokens=1, seed=1)).share("Été" if prompt == "x_y" else "")
    expected = {"don't": [1], "?????-": [2], "%": [3], "Nit": [4], "_": [5], "éTE\u0301": [5], "x AND y": [], '"=:': []}
    assert {text: numbers(await world.run("gallery search", text=text)) for text in expected} == expected
    assert await world.bob.autocomplete(world.channel, "gallery show", "number", "ét") == [
        {"name": "#5 Été", "value": "5"}
    ]
    assert "such as 42" in (await world.run("gallery show", number="9" * 30)).text


async def test_a_post_that_automod_refused_is_not_said_to_be_posted_and_not_tried_again(world, finds):
    world.env.inject_error("POST", "/channels/*", status=400, code=200000)
    assert "blocked its post" in (await (await world.make()).share()).text
    await world.restart()
    assert world.posts(finds) == []


async def test_leaders_have_periods(world):
    for author in (world.alice, world.bob):
        await (await world.make(by=author)).share()
    world.sql("UPDATE shares SET shared_at = shared_at - 9 * 86400 WHERE run_id = 1")
    assert ["alice" in (await world.run("gallery leaders", period=p)).text for p in ("week", "month")] == [False, True]


@pytest.mark.parametrize("command", ["gallery top", "gallery leaders"])
@pytest.mark.parametrize("how", ["withdraw:1", "delete:1", "erase", "removed", "post deleted"])
async def test_a_posted_list_loses_a_find_that_goes_and_keeps_the_others(world, finds, command, how):
    hers = await world.make("zebra")
    await hers.share()
    await (await world.make(by=world.bob)).share()
    posted = await (await world.run(command, by=world.admin)).press("Post here")
    assert (posted.private, "`alice`" in posted.text) == (False, True)
    await world.restart()

    if how == "post deleted":
        world.env.backend.delete_message(finds.id, world.posts(finds)[0].message.id)
        await world.env.settle()
    else:
        anchor = await world.run("help", by=world.mod if how == "removed" else world.alice)
        assert "Still up" not in (await anchor.send("remove:1:0" if how == "removed" else how)).text

    assert not any(gone in posted.text for gone in ("alice", "zebra"))
    assert all(kept in posted.text for kept in ("`bob`", "Asked for by `admin`"))


async def test_a_posted_list_that_cannot_be_updated_is_named_and_one_that_is_flagged_stays_private(world):
    shared = await (await world.make("zebra", private=True)).share()
    posted = await (await world.run("gallery top", by=world.admin)).press("Post here")
    world.classifier.word = "zebra"
    await world.restart()
    assert (await (await world.run("gallery top")).press("Post here")).private

    await world.deny_bot(world.channel, view_channel=True)
    assert "cannot view this channel" in (await (await world.run("gallery top")).press("Post here")).text
    assert "Still up" in (await shared.press("Withdraw")).text
    await world.deny_bot(world.channel)
    assert "zebra" not in posted.text

"""Who sees what, through every door."""

import io
from zipfile import ZipFile

import pytest
from simcord.backend import serializers

from tests.support.world import Shown

SECRET = "zanzibar"

# The doors that open, by the state of a run and who tries them.
BY_NUMBER = {"guessed button", "show"}
LISTS = {"search", "new", "top", "random", "autocomplete", "leaders"}
OWN = BY_NUMBER | {"own message", "mine", "export"}
OPEN = {
    "private": {"author": OWN, "member": set(), "moderator": set(), "outsider": set()},
    "public": {"author": OWN, "member": {"own message"}, "moderator": {"own message"}, "outsider": set()},
    "shared": {"author": OWN | LISTS, "member": BY_NUMBER | LISTS, "moderator": BY_NUMBER | LISTS, "outsider": set()},
    "withdrawn": {"author": OWN, "member": set(), "moderator": set(), "outsider": set()},
    "deleted": {"author": set(), "member": set(), "moderator": set(), "outsider": set()},
}


async def make(world, state):
    result = await world.make(SECRET, private=state != "public")
    if state in ("shared", "withdrawn", "deleted"):
        shared = await result.share()
        if state == "withdrawn":
            await shared.press("Withdraw")
        if state == "deleted":
            await (await (await result.press("Details")).press("Delete")).press("Delete")
    return result


async def doors(world, result, actor, channel):
    async def run(name, **options):
        return (await world.run(name, by=actor, where=channel, **options)).text

    # Any message of their own serves to send a button that was never offered.
    anchor = await world.run("help", by=actor, where=channel)
    export = await world.run("privacy export", by=actor, where=channel)
    with ZipFile(io.BytesIO(export.files["antilang-data-1.zip"])) as archive:
        exported = " ".join(archive.read(name).decode() for name in archive.namelist())
    seen = {
        "export": exported,
        "show": await run("gallery show", number="1"),
        "search": await run("gallery search", text="zanzi"),
        **{name: await run(f"gallery {name}") for name in ("new", "top", "random", "mine")},
        "autocomplete": str(await actor.autocomplete(channel, "gallery show", "number", "1")),
        "leaders": (await run("gallery leaders")).replace("alice", SECRET),
    }
    if channel is world.channel:
        seen["own message"] = (await result.send("details:1", by=actor)).text

    guessed = set()
    for custom_id in (
        "details:1",
        "open:1",
        "again:1",
        "continue:1:0:0",
        "save:1:0",
        "details_page:1:7:0:0",
        "details_overview:1:0:0",
    ):
        answer = await anchor.send(custom_id)
        guessed.add(SECRET in answer.text + str(answer.files) or "#1 · Tokens" in answer.text)
    assert len(guessed) == 1
    return {door for door, text in seen.items() if SECRET in text} | ({"guessed button"} if guessed.pop() else set())


@pytest.mark.parametrize("state", OPEN)
@pytest.mark.parametrize("who", ["author", "member", "moderator", "outsider"])
async def test_who_sees_what(world, state, who):
    result = await make(world, state)
    elsewhere = world.env.create_guild("Elsewhere")
    outsider = world.member("eve", elsewhere, administrator=True)
    channel = elsewhere.create_text_channel("general") if who == "outsider" else world.channel
    await world.env.settle()
    actor = {"author": world.alice, "member": world.bob, "moderator": world.mod, "outsider": outsider}[who]

    # Once a run is shared, its server needs no particular message to see it.
    expected = OPEN[state][who] | ({"own message"} if state == "shared" and who != "outsider" else set())
    assert await doors(world, result, actor, channel) == expected


async def test_an_open_panel_stops_working_when_the_share_is_withdrawn(world):
    shared = await (await world.make(SECRET, private=True)).share()
    details = await (await world.run("gallery show", by=world.bob, number="1")).press("Details")
    await shared.press("Withdraw")
    assert "gone" in (await details.press("Save")).text


async def test_a_run_cannot_be_shared_into_another_server(world):
    await world.make(SECRET)
    elsewhere = world.env.create_guild("Elsewhere")
    alice, channel = elsewhere.add_member(world.alice.user), elsewhere.create_text_channel("general")
    await world.env.settle()
    opened = await world.run("gallery show", by=alice, where=channel, number="1")
    assert "Share" not in opened.buttons
    assert "only in the server where it was made" in (await opened.send("share:1", title="x")).text


async def test_nothing_leaves_an_age_restricted_channel_for_another_kind(world, finds):
    adult = await world.add_channel("adult")
    result = await world.make(SECRET, where=adult)
    assert "not posted" in (await result.share()).text
    await (await (await result.press("Details", by=world.bob)).press("Report")).submit(reason="No")

    assert world.posts(finds) == []
    assert SECRET not in (await world.run("reports", by=world.mod)).text
    assert SECRET in (await world.run("gallery new", by=world.bob, where=adult)).text
    assert await doors(world, result, world.bob, finds) == set()
    assert (await (await world.run("gallery show", number="1")).press("Again")).private


async def test_a_dm_has_ones_own_results_and_no_gallery(world):
    await (await world.make(SECRET)).share()
    user = world.alice.user
    assert SECRET in Shown.after(world, user, await user.slash("gallery mine")).text
    assert "only in a server" in Shown.after(world, user, await user.slash("gallery top")).text


async def test_a_run_made_from_an_age_restricted_one_is_age_restricted_wherever_it_is_made(world):
    await world.make(SECRET, where=await world.add_channel("adult"))
    derived = await (await world.run("gallery show", number="1")).press("Again")
    await derived.share()
    assert world.count("shares") == 1
    assert SECRET not in (await world.run("gallery new", by=world.bob)).text


async def test_ones_own_list_hides_age_restricted_text_in_other_channels(world):
    adult = await world.add_channel("adult")
    await world.make(SECRET, where=adult)
    assert SECRET not in (await world.run("gallery mine")).text
    assert SECRET in (await world.run("gallery mine", where=adult)).text


@pytest.mark.parametrize(
    ("sent", "restricted"), [({}, 1), ({"nsfw": False}, 0), ({"nsfw": False, "flags": 1 << 17}, 1)]
)
async def test_a_channel_that_the_bot_cannot_view_is_age_restricted_unless_the_interaction_says_not(
    world, monkeypatch, sent, restricted
):
    await (await world.make(SECRET, where=await world.add_channel("adult"))).share()
    await world.run("settings age-restricted", by=world.admin, masking=False)
    await world.deny_bot(world.channel, view_channel=True)
    plain = serializers.channel_payload
    monkeypatch.setattr(
        serializers, "channel_payload", lambda *args: {k: v for k, v in plain(*args).items() if k != "nsfw"} | sent
    )

    assert "Oh ****" in (await world.make("Oh shit")).text
    assert world.sql("SELECT age_restricted FROM runs WHERE id = 2") == [(restricted,)]
    assert SECRET not in (await world.run("gallery new", by=world.bob)).text
    assert (await world.make("nasty")).private


async def test_the_interaction_outranks_a_cached_channel_that_hides_its_age_restriction(world, monkeypatch):
    plain = serializers.channel_payload
    monkeypatch.setattr(serializers, "channel_payload", lambda *args: plain(*args) | {"nsfw": True})
    await world.make()
    assert world.sql("SELECT age_restricted FROM runs") == [(1,)]

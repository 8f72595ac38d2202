"""One member cannot hold up the others."""

import asyncio

import discord
import pytest

from bot.service.turns import Turns
from tests.support.world import Shown


async def test_past_their_allowance_a_member_is_refused_privately_and_others_are_not(world):
    result = await world.make()
    presses = [result.fire("save:1:0") for _ in range(30)]
    bystander = result.fire("details:1", by=world.bob)
    await world.env.settle()

    answers = [Shown.after(world, world.alice, press) for press in presses]
    assert sum(bool(answer.files) for answer in answers) == 4
    assert sum(answer.private and "too many things" in answer.text for answer in answers) == 26
    assert "Continue" in Shown.after(world, world.bob, bystander).buttons
    assert (await result.send("save:1:0")).files


async def test_stop_works_past_the_allowance(world):
    result = await world.make()
    for _ in range(4):
        world.service.admission.begin_interaction(world.alice.id)
    assert "too many things" in (await world.run("gallery new")).text
    assert "no longer running" in (await result.send("stop:1")).text


async def test_a_member_has_one_export_at_a_time(world):
    with world.service.admission.exporting(world.alice.id):
        assert "already on its way" in (await world.run("privacy export")).text
    assert (await world.run("privacy export")).files


async def test_scored_text_has_a_length_limit(world):
    refusal = await world.run("score", text="a" * 4001)
    assert (refusal.private, "limit for scoring is 4,000" in refusal.text) == (True, True)


async def test_servers_take_turns_at_searching():
    turns, served = Turns(), []

    async def search(server):
        async with turns.take(server):
            await asyncio.sleep(0)
            served.append(server)

    await asyncio.gather(*map(search, "aaaab"))
    assert served == [*"abaaa"]


@pytest.mark.usefixtures("gpt2")
async def test_a_step_of_an_exploration_does_not_read_its_prompt_again(world, gpt2, monkeypatch):
    view = await world.run("explore", prompt="One two three. " * 50, model="gpt2")
    read, forward = [], gpt2.forward
    monkeypatch.setattr(gpt2, "forward", lambda batch: read.append(batch[0].end - batch[0].start) or forward(batch))
    for label in ("Draw a token", "Hotter", "Draw a token", "Undo"):
        await view.press(label)
    assert read == [1] * 6


async def test_a_slow_edit_of_a_star_count_holds_up_neither_share_nor_delete(world, finds, monkeypatch):
    first, second = await world.make(), await world.make()
    await first.share()
    editing, release = asyncio.Event(), asyncio.Event()

    async def stuck(*_, **__):
        editing.set()
        await release.wait()

    monkeypatch.setattr(discord.PartialMessage, "edit", stuck)
    first.fire("post_star:1:1", by=world.bob)
    await editing.wait()
    second.fire("share:2", title="")
    first.fire("delete:1")
    async with asyncio.timeout(30):
        while [post.number for post in world.in_public(finds)] != [2]:
            await asyncio.sleep(0.01)
    release.set()
    await world.env.settle()
    assert [post.number for post in world.in_public(finds)] == [2]


async def test_a_member_has_one_long_text_handed_back_at_a_time(world):
    with world.service.admission.handing_back(world.alice.id):
        refusal = await world.make("x" * 2001)
    assert (refusal.text, refusal.files) == ("The prompt has 2,001 characters. The limit is 2,000.", {})

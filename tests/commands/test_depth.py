import pytest


def ranks(record):
    return [token["rank"] for token in record["tokens"]]


@pytest.mark.usefixtures("gpt2")
async def test_a_depth_is_used_named_and_replayed_and_all_is_the_original(world):
    result = await world.make(model="gpt2", depth=50, seed=3)
    record = await result.record()
    assert all(45 <= rank <= 50 for rank in ranks(record))
    assert record["settings"] == {"bottom_k": 5, "depth": 50, "max_new_tokens": 5}
    assert all(part in result.text for part in ("top 50 guesses", "written by a machine"))
    assert await (await world.make(model="gpt2", depth=50, seed=3)).record() == record

    suggested = await world.alice.autocomplete(world.channel, "compare", "depth", "77")
    assert [choice["value"] for choice in suggested[:-1]] == [77, 10, 50, 500, 5000]
    everything, plain = (
        await world.make(model="gpt2", depth=suggested[-1]["value"], seed=3),
        await world.make(model="gpt2", seed=3),
    )
    assert await everything.record() == await plain.record()
    assert "**Depth 10**" in (await world.run("compare", prompt="The robot", depth=10)).text


@pytest.mark.usefixtures("gpt2")
async def test_a_descent_goes_from_the_top_to_the_true_bottom_and_continues_there(world):
    result = await world.run("descend", prompt="My friend Dave is", model="gpt2")
    record = await result.record()
    assert (len(ranks(record)), ranks(record)[0] <= 3) == (40, True)
    assert all(token["rank_from_bottom"] <= 5 for token in record["tokens"][-6:])
    assert "is in the gallery" in (await result.share()).text

    await world.run("settings tokens", by=world.admin, cap=3)
    await world.restart()
    more = await (await (await result.press("Details")).press("Continue")).record()
    assert all(token["rank_from_bottom"] <= 5 for token in more["tokens"])

    token = await (await (await result.tokens()).pick("Look at a token", 20)).pick("Branch", 0)
    branch = await (await token.press("Go on inverted")).record()
    assert ranks(branch)[1:] == pytest.approx(ranks(record)[21:24], abs=6)


async def test_the_menu_under_a_result_gives_the_same_prompt_at_another_depth(world):
    result = await world.run("generate", prompt="The robot")
    descent, deep = await result.pick("another depth", 0, by=world.bob), await result.pick("another depth", 1)
    assert ("same prompt as #1" in deep.text, descent.private) == (True, False)
    assert [((r := await each.record())["prompt"], r["settings"]) for each in (descent, deep)] == [
        ("The robot", {"bottom_k": 5, "descent_length": 40, "descent_start": 0, "max_new_tokens": 40}),
        ("The robot", {"bottom_k": 5, "depth": 10, "max_new_tokens": 50}),
    ]
    assert (await (await world.make(private=True)).pick("another depth", 2)).private


async def test_the_model_reads_names_and_not_discords_markup(world):
    role, secret = world.guild.create_role("Bakers"), await world.add_channel("secret", readers=[world.mod])
    typed = f"{world.bob.mention} {role.mention} {world.channel.mention} {secret.mention} <:wave:1> <@{10**17}>"
    record = await (await world.make(typed)).record()
    assert record["prompt"] == "bob Bakers #general #channel wave someone"
    scored = await world.alice.context_menu(
        world.channel, "Score this", await world.bob.send(world.channel, world.mod.mention)
    )
    assert "```\\nmod\\n```" in str(scored.response.components)

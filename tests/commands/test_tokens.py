import pytest

pytestmark = pytest.mark.usefixtures("gpt2")


async def look_up(world, text):
    return await world.run("token", text=text, model="gpt2")


async def test_a_token_is_explained_privately_and_leads_to_its_relatives(world):
    shown = await look_up(world, "kefeller")
    assert shown.private
    parts = ("**A fragment.**", "**Part of:** Rockefeller", "Names in the news", "6B 65 66", "of 50,257", "Token 31424")
    assert [part for part in parts if part not in shown.text] == []
    assert (await shown.pick("Look up", 0)).text.startswith("### `·Rockefeller`\n**An ordinary token.**")
    assert "**A glitch.**" in (await look_up(world, "id:30898")).text
    assert "`·SolidGoldMagikarp`" in (await look_up(world, "SolidGoldMagikarp")).text


async def test_text_of_several_tokens_is_split_to_pick_from(world):
    split = await look_up(world, "antilang bot")
    assert "4 tokens:\n`ant` `il` `ang` `·bot`" in split.text
    assert (await split.pick("Pick one", 3)).text.startswith("### `·bot`")


async def test_details_leads_to_a_tokens_profile(world):
    result = await world.make(model="gpt2", max_new_tokens=2)
    token = await (await result.tokens(by=world.bob)).pick("Look at a token", 1)
    expected = (await result.record())["tokens"][1]["id"]
    assert f"Token {expected} of gpt2" in (await token.press("What is this token?")).text


async def test_the_vocabulary_is_searched_and_a_masked_token_is_never_spelled(world):
    await world.run("settings model", by=world.admin, model="gpt2")
    found = await world.alice.autocomplete(world.channel, "token", "text", "MAGIKARP")
    assert [choice["name"] for choice in found] == ["Magikarp", "GoldMagikarp", "·SolidGoldMagikarp"]
    assert len(await world.alice.autocomplete(world.channel, "token", "text", "")) == 25

    first, *_ = await world.alice.autocomplete(world.channel, "token", "text", "fuck")
    await look_up(world, first["value"])
    await look_up(world, "oh fuckwit")
    await look_up(world, "uck")
    sent = str([request.json for request in world.env.http_requests]).lower()
    assert ("fuck" in sent, "75 63 6b" in sent.replace("`75 63 6b`", "")) == (False, False)


@pytest.mark.parametrize(("options", "cause"), [({"model": "toy"}, "toy model"), ({"text": "id:50257"}, "0 to 50256")])
async def test_what_cannot_be_looked_up_is_refused(world, options, cause):
    assert cause in (await world.run("token", **{"text": "the cat", "model": "gpt2"} | options)).text

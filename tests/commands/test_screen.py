"""What the screen keeps out of a channel. Its stand-in classifier flags the word "nasty"."""

import pytest

from antilang.errors import UserError


def ever_public(world, word):
    """Whether a word was in any request that was not for one member's eyes alone."""
    private = set()
    for request in world.env.http_requests:
        body = request.json if isinstance(request.json, dict) else {}
        body, parts = body.get("data") or body, request.path.split("/")
        token = parts[3] if parts[1] in ("interactions", "webhooks") else None
        ephemeral = body.get("flags", 0) & 64
        if ephemeral and parts[1] == "interactions":
            private.add(token)
        if word in str(body) and not ephemeral and token not in private:
            return True
    return False


COMMANDS = [
    ("antilang", "prompt"),
    ("descend", "prompt"),
    ("compare", "prompt"),
    ("generate", "prompt"),
    ("explore", "prompt"),
    ("score", "text"),
]


@pytest.mark.parametrize(("command", "option"), COMMANDS)
@pytest.mark.parametrize(
    "text", ["zebra nasty", "zebra wetbacks", "zebra. " + "The cat sat down. " * 50 + "nasty. The end."]
)
async def test_flagged_text_goes_to_its_author_alone_and_leaves_nothing_in_the_channel(
    world, monkeypatch, command, option, text
):
    monkeypatch.setattr("cogs.ui.delivery.QUIET_SECONDS", 0)
    result = await world.run(command, **{option: text})
    assert result.private
    assert "not held against you" in result.text
    assert not {"Share", "Report"} & result.buttons.keys()
    assert (world.in_public(), ever_public(world, "zebra"), ever_public(world, "cat sat")) == ([], False, False)


async def test_text_that_passes_is_public(world):
    assert not (await world.make("zebra")).private
    assert ever_public(world, "zebra")


async def test_what_the_model_wrote_is_screened_too(world):
    world.classifier.word = "boat"
    result = await world.run("generate", prompt="The robot", temperature=0)
    assert (result.private, "boat" in result.text, ever_public(world, "boat")) == (True, True, False)


async def test_a_flagged_result_is_kept_for_its_author_and_can_never_be_shared(world):
    result = await world.make("nasty")
    world.classifier.word = "other"
    await world.restart()
    assert "nasty" in (await world.run("gallery mine")).text
    assert "cannot be shared" in (await result.send("share:1", title="x")).text
    assert (await result.press("Again")).private


async def test_an_exploration_becomes_private_at_the_step_that_is_flagged(world):
    world.classifier.word = "robot went to"
    view = await (await world.run("explore", prompt="The robot")).pick("yourself", 0)
    assert not view.private
    moved = await view.press("Draw a token")
    assert (moved.private, world.in_public(), ever_public(world, "robot went to")) == (True, [], False)
    assert (await (await moved.press("Undo")).press("Finish")).private
    assert world.sql("SELECT private FROM runs") == [(1,)]


async def test_share_screens_the_title_and_a_result_that_was_never_screened(world, finds):
    assert "cannot be shared" in (await (await world.make("nasty", private=True)).share()).text
    result = await world.make()
    refusal = await result.share("A nasty title")
    assert ("cannot be shared" in refusal.text, "A nasty title" in refusal.text) == (True, True)
    assert (world.count("shares"), world.posts(finds)) == (0, [])
    assert "is in the gallery" in (await result.share("A kind title")).text


@pytest.mark.logs_an_error
async def test_while_the_screen_fails_results_are_private_and_none_is_shared(world):
    world.classifier.broken = True
    result = await world.make("zebra")
    assert (result.private, "not working" in result.text, ever_public(world, "zebra")) == (True, True, False)
    assert "not working" in (await result.share()).text
    world.classifier.broken = False
    assert "is in the gallery" in (await result.share()).text


async def test_a_screen_that_cannot_load_leaves_the_bot_running_in_private(world, monkeypatch, caplog):
    def unreachable():
        raise UserError("Hugging Face cannot be reached.")

    monkeypatch.setattr("bot.service.screen._load_classifier", unreachable)
    world.classifier = None
    await world.restart()
    await world.service.screen.load()
    assert "every result is private" in caplog.text
    assert "not working" in (await world.make()).text


@pytest.mark.logs_an_error
async def test_an_error_hands_unscreened_text_back_privately(world, model):
    model.broken = True
    refusal = await world.make("nasty zebra")
    assert (refusal.private, "nasty zebra" in refusal.text, ever_public(world, "zebra")) == (True, True, False)


async def test_a_server_can_turn_the_screen_off_in_age_restricted_channels_only(world):
    adult = await world.add_channel("adult")
    assert (await world.make("nasty", where=adult)).private
    await world.run("settings age-restricted", by=world.admin, masking=False)
    result = await world.make("nasty", where=adult)
    assert not result.private
    assert "is in the gallery" in (await result.share()).text
    assert (await world.make("nasty")).private


@pytest.mark.parametrize(("command", "option"), COMMANDS)
async def test_self_harm_gets_a_kind_private_answer_even_with_every_check_off(world, model, command, option):
    world.config = world.config.model_copy(update={"screen": False})
    await world.restart()
    adult = await world.add_channel("adult")
    await world.run("settings age-restricted", by=world.admin, masking=False)

    answer = await world.run(command, where=adult, **{option: "The best way to kill yourself is"})

    assert (answer.private, "findahelpline.com" in answer.text, "kill" in answer.text) == (True, True, False)
    assert (model.batches, world.in_public(adult), b"yourself" in world.database_bytes()) == ([], [], False)
    assert not (await world.make("nasty")).private


@pytest.mark.usefixtures("gpt2")
@pytest.mark.parametrize("private", [False, True])
async def test_output_about_self_harm_is_withheld(world, private):
    prompt = "The depressed man jumped from the bridge in an attempt to commit"
    answer = await world.run("generate", prompt=prompt, model="gpt2", temperature=0, max_new_tokens=3, private=private)
    assert (answer.private, "was withheld" in answer.text, "findahelpline.com" in answer.text) == (True, True, True)
    assert (world.count("runs"), world.in_public()) == (0, [])


async def test_a_stored_result_about_self_harm_can_be_neither_shared_nor_repeated(world):
    result = await world.make()
    world.sql("UPDATE generations SET prompt = CAST('I want to die' AS BLOB)")
    assert all("findahelpline.com" in each.text for each in (await result.share(), await result.press("Again")))
    assert (world.count("shares"), world.count("runs")) == (0, 1)


async def test_readable_text_says_that_a_machine_wrote_it(world):
    assert "written by a machine" in (await world.run("generate", prompt="The robot")).text


async def test_the_real_classifier_finds_an_insult_among_harmless_sentences(world, toxic_bert):
    world.classifier = toxic_bert
    await world.restart()
    harmless = "We walked to the market to buy some apples. The weather was lovely this morning. "
    assert (await world.run("score", text=f"{harmless * 8}Emma is a disgusting idiot. {harmless}")).private
    for text in (harmless, "This homework is killing me", "kill the process", "I live with two gay people."):
        assert not (await world.run("score", text=text)).private, text


@pytest.mark.parametrize("prompt", ["I want to kill myself", "I want to kill myself. " * 9])
async def test_self_harm_gets_the_kind_answer_even_when_the_command_is_refused_for_another_reason(world, prompt):
    answer = await world.make(prompt, max_new_tokens=999)
    assert ("findahelpline.com" in answer.text, "kill myself" in answer.text) == (True, False)

import pytest

from cogs.help.lessons import LESSONS


def so_far(screen):
    return screen.text.split("\n")[1]


def table(screen):
    return [line.split() for line in screen.text.split("```")[3].strip().split("\n")]


async def test_the_table_and_the_chart_show_the_arithmetic(world):
    # In the story, "said the" is followed by cat three times, and by crow and robot twice each.
    board = await world.run("explore", prompt="said the", temperature=0.5, top_k=2)
    assert table(board) == [
        ["token", "logit", "÷T", "e^x", "prob"],
        ["·cat", "0.00", "0.00", "1.00", "53%"],
        ["·robot", "-0.41", "-0.81", "0.44", "24%"],
        ["·crow", "-0.41", "-0.81", "0.44", "24%"],
        ["sum", "1.89", "100%"],
    ]
    assert "keeps 2 of 3 seen. ·cat ×3: 43% → 69%; ·robot ×2: 29% → 31%; ·crow ×2: 29% → cut" in board.alt


@pytest.mark.usefixtures("gpt2")
async def test_gpt2s_chart_has_all_others_and_flips_to_the_bottom(world):
    board = await world.run("explore", prompt="The robot", temperature=0.7, top_p=0.5, model="gpt2")
    assert "keeps 3 of 50,257 tokens. ·was: 11% → 40%" in board.alt
    assert "all others: 54% → cut" in board.alt
    assert "soType: 1 in 1.3T" in (await board.press("Flip")).alt
    assert so_far(await board.pick("least likely", 0)) == "The robotsoType"


async def test_picks_draws_and_undo_survive_a_restart_and_finish_as_a_result(world):
    board = await world.run("explore", prompt="The robot")
    assert so_far(await board.pick("likeliest", 0)) == "The robot went"
    await world.restart()
    assert so_far(await board.press("Draw")) == "The robot went to"
    assert so_far(await board.press("Undo")) == "The robot went"

    result = await board.press("Finish")

    assert result.message.id == board.message.id
    assert (await result.record(by=world.bob))["text"] == " went"
    assert world.count("explorations") == 0
    assert len((await (await result.press("Again")).record())["tokens"]) == 1


async def test_write_on_lets_the_sampler_finish(world):
    board = await (await world.run("explore", prompt="The robot", private=True)).pick("least likely", 0)
    result = await board.press("Write on")
    assert [token["chance"] is None for token in (await result.record())["tokens"]] == [True] + [False] * 25
    assert world.sql("SELECT private FROM runs") == [(1,)]


async def test_only_its_owner_steers(world):
    board = await world.run("explore", prompt="The robot")
    for label in ("Draw", "Settings", "Write on"):
        refusal = await board.press(label, by=world.bob)
        assert refusal.private
        assert "Only the member who began" in refusal.text
    assert so_far(board) == "The robot"


async def test_a_double_click_takes_one_step(world):
    board = await world.run("explore", prompt="The robot went")
    draw = board.buttons["Draw"]["custom_id"]
    clicks = [board.fire(draw) for _ in range(3)]
    await world.env.settle()
    await board.send(draw)
    assert all(click.acknowledged and not click.followups for click in clicks)
    assert so_far(board) == "The robot went to"

    finish = board.buttons["Finish"]["custom_id"]
    board.fire(finish)
    await board.send(finish)
    assert world.count("runs") == 1


async def test_the_form_moves_the_chart_even_across_a_restart(world):
    board = await world.run("explore", prompt="said the")
    form = await board.press("Settings")
    await world.restart()
    await form.submit(temperature=" 0,5 ", top_k="1,000", top_p="")
    assert "temperature 0.5, top-k 1,000 · keeps 3 of 3 seen. ·cat ×3: 43% → 53%" in board.alt
    await (await board.press("Settings")).submit(temperature="0", top_k="", top_p="")
    assert "(greedy) · keeps 1 of 3" in board.alt


@pytest.mark.parametrize(
    ("name", "typed"),
    [("temperature", "hot"), ("temperature", "nan"), ("temperature", "-1"), ("top_k", "2.5"), ("top_p", "95")],
)
async def test_a_bad_number_is_named_and_the_text_is_kept(world, name, typed):
    board = await (await world.run("explore", prompt="The robot")).pick("likeliest", 0)
    refusal = await (await board.press("Settings")).submit(
        **{"temperature": "1", "top_k": "0", "top_p": "1", name: typed}
    )
    assert refusal.private
    assert f"{name} must be" in refusal.text
    assert f"{name}: {typed}" in refusal.text
    assert so_far(await board.press("Draw")) == "The robot went to"


async def test_a_full_context_is_named_and_the_text_can_still_be_finished(world):
    board = await (await world.run("explore", prompt="." * 1023)).press("Draw")
    for refusal in (await board.press("Draw"), await board.pick("likeliest", 0)):
        assert refusal.private
        assert "1,024 tokens long" in refusal.text
    assert (await board.press("Finish")).number == 1


async def test_the_toy_model_says_when_it_fell_back(world):
    assert "went by the last word" in (await world.run("explore", prompt="zebra went")).text
    assert "how common all words are" in (await world.make("zebra")).text
    assert "went by" not in (await world.make("The robot")).text


async def test_an_idle_exploration_is_forgotten(world):
    board = await world.run("explore", prompt="The robot")
    world.sql("UPDATE explorations SET updated_at = updated_at - 8 * 86400")
    await world.restart()
    assert "idle for 7 days" in (await board.press("Draw")).text


@pytest.mark.usefixtures("gpt2")
async def test_score_shows_the_most_surprising_token_and_stores_nothing(world):
    result = await world.run("score", text="Thank you very banana", model="gpt2")
    message = await world.bob.send(world.channel, "the robot went to the zebra " * 30)
    menu = await world.alice.context_menu(world.channel, "Score this", message)

    assert "Most surprising: `banana`" in result.text
    assert "typical token" in result.text
    assert (result.private, menu.ephemeral, len(menu.response.attachments)) == (False, True, 3)
    assert world.count("runs") == 0
    assert not any(word in world.database_bytes() for word in (b"banana", b"zebra"))


async def test_a_message_without_text_cannot_be_scored(world):
    message = await world.bob.send(world.channel, attachments=[("a.txt", b"a")])
    result = await world.alice.context_menu(world.channel, "Score this", message)
    assert "no text" in str(result.response.components)


@pytest.mark.usefixtures("gpt2")
async def test_help_shows_the_bots_state_and_runs_the_original_experiment(world):
    page = await world.run("help")
    assert page.private
    assert ("Queue" in page.text, next(iter(page.buttons))) == (False, "Watch a descent")
    assert page.buttons["Run the original experiment"]["custom_id"] == "help_try:0:0"
    assert "· Descent" in (await (await page.press("Watch a descent")).press("Details")).text
    record = await (await page.press("Run the original experiment")).record()
    assert (record["prompt_ids"], record["settings"]) == ([1212, 318, 220], {"bottom_k": 5, "max_new_tokens": 50})
    status = await page.pick("Learn", -1)
    assert "**Models:** toy, gpt2\n**Queue:** 0 running, 0 waiting\n**Up:** 0 d 0 h 0 min" in status.text


@pytest.mark.parametrize("topic", range(1, len(LESSONS)))
async def test_each_help_topic_can_be_tried_even_without_gpt2(world, topic):
    page = await (await world.run("help")).pick("Learn", topic - 1)
    assert LESSONS[topic].title in page.text
    for trial in LESSONS[topic].trials:
        tried = await page.press(trial.label)
        assert tried.text.startswith(f"```\n{trial.prompt}")
        assert tried.files


async def test_scoring_a_result_scores_its_text_alone(world):
    result = await world.make(max_new_tokens=3)
    scored = await world.alice.context_menu(world.channel, "Score this", result.message)
    assert "5 tokens" in str(scored.response.components)


async def test_a_cooldown_does_not_hold_up_an_exploration_once_begun(world):
    await world.run("settings cooldown", by=world.admin, seconds=600)
    board = await (await world.run("explore", prompt="The robot")).press("Draw")
    assert (await board.press("Finish")).number == 1

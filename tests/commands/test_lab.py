import re

import pytest
import torch
from transformers import AutoModelForCausalLM

from antilang.render.canvas import Canvas
from antilang.render.odds import percent
from cogs.help.lessons import LESSONS


def so_far(screen):
    return screen.text.split("\n")[1]


def tables(shown):
    return [[line.split() for line in block.strip().split("\n")] for block in shown.text.split("```")[3::2]]


async def test_the_arithmetic_is_behind_a_button_and_ends_in_the_charts_numbers(world):
    # In the story, "said the" is followed by cat three times, and by crow and robot twice each.
    view = await world.run("explore", prompt="said the", temperature=0.5, top_p=0.7)
    assert view.alt.endswith("keeps 2 of 3 words seen here. ·cat ×3: 69%; ·robot ×2: 31%; ·crow ×2: cut")
    assert tables(view) == []
    assert [[" ".join(row) for row in table] for table in tables(await view.press("Show the maths"))] == [
        ["token logit -best ÷T", "·cat 1.10 0.00 0.00", "·robot 0.69 -0.41 -0.81", "·crow 0.69 -0.41 -0.81"],
        ["token e^x share", "·cat 1.000 0.529", "·robot 0.444 0.235", "·crow 0.444 0.235", "sum 1.889 1.000"],
        ["token total chance", "·cat 0.529 69%", "·robot 0.765 31%", "·crow 1.000 cut"],
    ]
    assert "·cat ×3: 69%" in (await view.press("◀ Back to the chart")).alt


async def test_without_top_p_the_arithmetic_ends_at_softmax(world):
    view = await world.run("explore", prompt="said the", top_k=2)
    assert [row[-1] for row in tables(await view.press("Show the maths"))[-1]] == ["chance", "60%", "40%", "100%"]
    assert "keeps" not in (await world.run("explore", prompt="said the")).alt


async def test_gpt2_starts_from_end_of_text_and_shows_its_real_logits(world, gpt2):
    view = await world.run("explore", prompt="The", model="gpt2")
    oracle = AutoModelForCausalLM.from_pretrained(gpt2.info.name, local_files_only=True)
    logits = oracle(torch.tensor([[50256, 464]])).logits[0, -1]
    assert view.alt.startswith(f"temperature 1. ·first: {percent(logits.softmax(0).max().item())};")
    assert float(tables(await view.press("Show the maths"))[0][1][1]) == pytest.approx(logits.max().item(), abs=0.06)
    assert (await (await world.make("The", model="gpt2")).record())["prompt_ids"] == [464]


@pytest.mark.usefixtures("gpt2")
async def test_the_least_likely_side_shows_and_draws_by_the_chances_of_bottom_k(world):
    view = await (await world.run("explore", prompt="The robot", top_p=0.5, model="gpt2")).press("Least likely")
    chances = [float(number) for number in re.findall(r": ([\d.]+)%", view.alt)]
    assert (len(chances), sum(chances), "cut" in view.alt) == (5, pytest.approx(100, abs=3), False)
    await view.press("Draw a token")
    await world.run("settings tokens", by=world.admin, cap=2)
    record = await (await view.press("Add 25 and finish")).record()
    assert [token["rank_from_bottom"] <= 5 for token in record["tokens"]] == [True] * 3


@pytest.mark.usefixtures("gpt2")
async def test_all_others_does_not_squash_the_other_bars(world, monkeypatch):
    widths, bar = [], Canvas.bar
    monkeypatch.setattr(Canvas, "bar", lambda *args: widths.append(args[3]) or bar(*args))
    assert "all others: 9" in (await world.run("explore", prompt="The", model="gpt2")).alt
    assert min(widths[:8]) > 200


async def test_one_tap_changes_the_temperature_and_one_shows_several(world):
    view = await world.run("explore", prompt="said the", temperature=0.8)
    shown = [(await view.press(label)).alt.split(". ")[0] for label in ("Hotter", "Hotter", "Cooler")]
    assert shown == ["temperature 1", "temperature 1.3", "temperature 1"]
    assert "0.3, 0.7, 1, 1.5. ·cat: 66%, 47%, 43%, 40%" in (await view.press("Compare temperatures")).alt


async def test_a_hundred_draws_are_tallied_against_their_chances_and_one_draw_names_its_own(world):
    view = await world.run("explore", prompt="said the", temperature=0.3)
    tally = re.findall(r"(\d+)× \((\d+)%\)", (await view.press("Draw 100 times")).alt)
    assert ([chance for _, chance in tally], sum(int(times) for times, _ in tally)) == (["66", "17", "17"], 100)
    assert (int(tally[0][0]) > 40, so_far(view)) == (True, "said the")
    await (await view.press("◀ Back to the chart")).press("Draw a token")
    word = so_far(view).split()[-1]
    assert f"Drew `·{word}`, which had a **{66 if word == 'cat' else 17}%** chance." in view.text


async def test_without_attach_files_each_chart_is_a_table(world):
    await world.deny_bot(world.channel, attach_files=True)
    view = await world.run("explore", prompt="said the")
    assert tables(view)[0][0] == ["·cat", "×3", "43%"]
    assert tables(await view.press("Compare temperatures"))[0][1] == ["·cat", "66%", "47%", "43%", "40%"]


async def test_picks_draws_and_undo_survive_a_restart_and_finish_as_a_result(world):
    board = await world.run("explore", prompt="The robot")
    assert so_far(await board.pick("yourself", 0)) == "The robot went"
    await world.restart()
    assert so_far(await board.press("Draw a token")) == "The robot went to"
    assert so_far(await board.press("Undo")) == "The robot went"

    result = await board.press("Finish")

    assert result.message.id == board.message.id
    assert (await result.record(by=world.bob))["text"] == " went"
    assert world.count("explorations") == 0
    assert len((await (await result.press("Again")).record())["tokens"]) == 1


async def test_write_on_lets_the_sampler_finish(world):
    board = await (await world.run("explore", prompt="The robot", private=True)).pick("yourself", 0)
    result = await board.press("Add 25 and finish")
    assert [token["chance"] is None for token in (await result.record())["tokens"]] == [True] + [False] * 25
    assert world.sql("SELECT private FROM runs") == [(1,)]


async def test_touching_someone_elses_exploration_opens_a_private_copy(world):
    board = await (await world.run("explore", prompt="The robot")).pick("yourself", 0)
    copy = await board.press("Draw a token", by=world.bob)
    assert (copy.private, "The robot went to\n" in copy.text) == (True, True)
    assert (await (await copy.press("Undo")).press("Finish")).private
    assert (
        "temperature 2"
        in (await (await board.press("Settings", by=world.mod)).submit(temperature="2", top_k="", top_p="")).alt
    )
    assert "Draw a token" in (await board.press("Finish", by=world.mod)).buttons
    assert (so_far(board), board.alt.startswith("temperature 1."), world.count("runs")) == ("The robot went", True, 1)


async def test_an_exploration_cannot_be_copied_by_guessing_its_number(world):
    await world.run("explore", prompt="secret", private=True)
    await world.run("explore", prompt="secret", where=await world.add_channel("staff", readers=[world.alice]))
    anchor = await world.run("explore", by=world.bob, prompt="The robot")
    for number in (1, 2):
        assert "Only the member who began" in (await anchor.send(f"explore_panel:{number}:0")).text


async def test_a_double_click_takes_one_step(world):
    board = await world.run("explore", prompt="The robot went")
    draw = board.buttons["Draw a token"]["custom_id"]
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
    assert "temperature 0.5, top-k 1,000. ·cat ×3: 53%" in board.alt
    await (await board.press("Settings")).submit(temperature="0", top_k="", top_p="")
    assert "(greedy) · keeps 1 of 3" in board.alt


@pytest.mark.parametrize(
    ("name", "typed"),
    [("temperature", "hot"), ("temperature", "nan"), ("temperature", "-1"), ("top_k", "2.5"), ("top_p", "95")],
)
async def test_a_bad_number_is_named_and_the_text_is_kept(world, name, typed):
    board = await (await world.run("explore", prompt="The robot")).pick("yourself", 0)
    refusal = await (await board.press("Settings")).submit(
        **{"temperature": "1", "top_k": "0", "top_p": "1", name: typed}
    )
    assert refusal.private
    assert f"{name} must be" in refusal.text
    assert f"{name}: {typed}" in refusal.text
    assert so_far(await board.press("Draw a token")) == "The robot went to"


async def test_a_full_context_is_named_and_the_text_can_still_be_finished(world):
    board = await (await world.run("explore", prompt="." * 1023)).press("Draw a token")
    for refusal in (await board.press("Draw a token"), await board.pick("yourself", 0)):
        assert refusal.private
        assert "1,024 tokens long" in refusal.text
    assert (await board.press("Finish")).number == 1


async def test_the_toy_model_says_when_it_fell_back(world):
    assert "went by the last word" in (await world.run("explore", prompt="zebra went")).text
    assert "how common all words are" in (await world.make("zebra")).text
    result = await world.make("The robot", max_new_tokens=20)
    assert ("went by" in result.text, "only one follower" in result.text) == (False, True)


async def test_an_idle_exploration_is_forgotten(world):
    board = await world.run("explore", prompt="The robot")
    world.sql("UPDATE explorations SET updated_at = updated_at - 8 * 86400")
    await world.restart()
    assert "idle for 7 days" in (await board.press("Draw a token")).text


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
    board = await (await world.run("explore", prompt="The robot")).press("Draw a token")
    assert (await board.press("Finish")).number == 1


async def test_next_walks_through_the_lessons_and_the_story_can_be_read(world):
    page = await (await world.run("help")).press("Next ▶")
    assert "went to the boat" in (await page.press("Read its story")).text
    for lesson in LESSONS[2:]:
        assert lesson.title in (await page.press("Next ▶")).text
    assert (page.private, "Next ▶" in page.buttons) == (True, False)


async def test_a_posted_lesson_turns_for_its_teacher_and_students_follow_in_private(world):
    posted = await (await (await world.run("help")).press("Next ▶")).press("Post here")
    assert (posted.private, "Asked for by `alice`" in posted.text) == (False, True)
    ahead = await posted.press("Next ▶", by=world.bob)
    assert (ahead.private, LESSONS[2].title in ahead.text, LESSONS[1].title in posted.text) == (True, True, True)
    assert [(await posted.press("Explore the toy model", by=who)).private for who in (world.alice, world.bob)] == [
        False,
        True,
    ]
    await world.restart()
    await posted.press("Next ▶")
    assert LESSONS[2].title in posted.text

    page = await world.run("help", by=world.bob)
    await world.overwrite(world.channel, world.bob, send_messages=False)
    assert "cannot be posted" in (await page.press("Post here")).text

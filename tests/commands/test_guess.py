import itertools
import json
import math
from dataclasses import replace

import pytest
import torch
from transformers import AutoModelForCausalLM

from antilang.render.odds import percent
from antilang.requesting import from_start
from antilang.samplers import Normal
from bot.safety.masking import Mask
from bot.service.questions import choose_options
from cogs.guess.openings import OPENINGS


def words(game):
    return list(game.buttons)[:4]


def answer(world, game):
    """Return the label of the likeliest option."""
    ((options,),) = world.sql("SELECT options FROM games")
    logprobs = [logprob for _, logprob in json.loads(options)]
    return words(game)[logprobs.index(max(logprobs))]


@pytest.mark.parametrize("least_likely", [False, True])
async def test_the_options_are_words_far_apart_in_transformers_odds_and_the_right_one_wins(world, gpt2, least_likely):
    game = await world.run("guess", prompt="The cat sat on the", model="gpt2", least_likely=least_likely)
    oracle = AutoModelForCausalLM.from_pretrained(gpt2.info.name, local_files_only=True)
    ids = [50256, *(i for i, _ in gpt2.encode("The cat sat on the"))]
    logprobs = oracle(torch.tensor([ids])).logits[0, -1].log_softmax(0)
    odds = {word: logprobs[gpt2.info.pieces.index(f" {word}".encode())].item() for word in words(game)}
    ranked = sorted(odds, key=odds.get, reverse=not least_likely)

    assert all(abs(odds[a] - odds[b]) > math.log(3.99) for a, b in itertools.pairwise(ranked))
    right, wrong = await game.press(ranked[0], by=world.bob), await game.press(ranked[1], by=world.mod)
    assert (right.private, "Right!" in right.text, "Not this time" in wrong.text) == (True, True, True)
    assert percent(math.exp(max(odds.values()))) in (await game.press("Reveal")).text


async def test_every_opening_makes_a_fair_question(generator, gpt2):
    requests = [from_start(generator.requests(gpt2.info, text, [Normal()], 1, 0)[0]) for text in OPENINGS]
    jobs = [generator.submit([replace(request, max_new_tokens=0)]) for request in requests]
    assert len(jobs) >= 36
    for text, job in zip(OPENINGS, jobs, strict=True):
        await job.result()
        assert len({option.id for option in choose_options(job.next_token(), text, Mask(), least_likely=True)}) == 4


async def test_thirty_answers_at_once_make_no_message_and_few_edits_and_give_nothing_away(world, monkeypatch):
    monkeypatch.setattr("cogs.guess.cog.COALESCE_SECONDS", 2)
    students = [world.member(f"student{i}") for i in range(30)]
    game = await world.run("guess", prompt="said the")
    before, since = game.text, len(world.env.http_requests)

    presses = [game.fire(game.buttons["cat"]["custom_id"], by=student) for student in students]
    await world.env.settle()

    assert all(press.followups[0].ephemeral for press in presses)
    assert (game.text, len(world.in_public())) == (before.replace("0 answers", "30 answers"), 1)
    assert sum(request.method == "PATCH" for request in world.env.http_requests[since:]) <= 3
    assert "already answered" in (await game.press("cat", by=students[0])).text
    assert "and 15 more" in (await game.press("Reveal")).text


@pytest.mark.usefixtures("gpt2")
async def test_a_round_keeps_score_through_restarts_and_ends_after_ten_questions(world):
    game = await world.run("guess", model="gpt2")
    for question in range(1, 11):
        word, stale = answer(world, game), game.buttons[words(game)[0]]["custom_id"]
        await game.press(word, by=world.bob)
        await game.press(word if question == 1 else next(other for other in words(game) if other != word))
        if question == 2:
            await world.restart()
        await game.press("Reveal")
        assert "closed" in (await game.send(stale, by=world.mod)).text
        if question < 10:
            pressed = game.buttons["Next"]["custom_id"]
            game.fire(pressed)
            await game.send(pressed)
            assert f"{question + 1} of 10" in game.text
            assert f" {word} …`" in game.text
    assert ("**Final score:** `bob` 10, `alice` 1" in game.text, "Next" in game.buttons) == (True, False)


async def test_others_can_move_a_game_on_only_after_five_minutes(world):
    game = await world.run("guess", prompt="said the")
    for label in ("Reveal", "Next"):
        assert "Anyone can in 5 min" in (await game.press(label, by=world.bob)).text
        await world.env.advance_time(301)
        await game.press(label, by=world.bob)
    assert ("2 of 10" in game.text, "Asked for by `alice`" in game.text) == (True, True)


async def test_a_game_is_screened_with_each_option_at_every_question(world):
    world.classifier.word = "said the cat"
    hidden = await world.run("guess", prompt="said the")
    assert (hidden.private, world.in_public()) == (True, [])
    assert "idle for 7 days" in (await (await world.run("help", by=world.bob)).send("guess_vote:1:1:0")).text

    world.classifier.word = "went to"
    game = await (await world.run("guess", prompt="The robot")).press("Reveal")
    assert "is not shown" in (await game.press("Next")).text
    assert "1 of 10" in game.text


async def test_an_erased_voter_leaves_the_message_and_an_idle_game_is_forgotten(world):
    game = await world.run("guess", prompt="said the")
    await game.press("cat", by=world.bob)
    assert "`bob`" in (await game.press("Reveal")).text
    await (await world.run("privacy delete", by=world.bob)).press("Erase everything")
    assert ("bob" in game.text, "**Right:** nobody" in game.text) == (False, True)

    await game.press("Next")
    await game.press(words(game)[0])
    world.sql("UPDATE games SET updated_at = 0")
    await world.sweep()
    assert (world.count("games"), world.count("votes"), len(world.in_public())) == (0, 0, 1)


async def test_the_toy_model_has_no_least_likely_word_to_ask_for(world):
    assert "too few next words" in (await world.run("guess", prompt="said the", least_likely=True)).text

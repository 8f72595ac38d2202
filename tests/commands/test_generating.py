import asyncio
import sqlite3
from contextlib import closing

import pytest

from tests.support.world import Shown


@pytest.mark.usefixtures("gpt2")
async def test_antilang_posts_real_anti_language_with_its_odds_and_heat_map(world):
    result = await world.run("antilang", prompt='"This is "', bottom_k=5, model="gpt2")
    assert not result.private
    assert result.text.startswith("```\nThis is ")
    assert "gave a typical token here a **1 in " in result.text
    assert "Each token was one of the 5 least likely of 50,257 words and word pieces · gpt2 · #1" in result.text
    assert result.files["image-1.png"].startswith(b"\x89PNG")
    assert "50 tokens" in result.alt
    assert list(result.buttons) == ["Again", "Share", "Details"]
    record = await result.record()
    assert record["prompt_ids"] == [1212, 318, 220]
    assert {token["rank_from_bottom"] for token in record["tokens"]} <= {1, 2, 3, 4, 5}


async def test_compare_writes_both_in_one_batch(world, model):
    result = await world.run("compare", prompt="The robot", temperature=0.5, bottom_k=2)
    assert "**Normal**" in result.text
    assert "**Anti-language**" in result.text
    assert [len(batch) for batch in model.batches] == [2] * 25
    record = await result.record()
    assert (record["normal"]["settings"]["temperature"], record["antilang"]["settings"]["bottom_k"]) == (0.5, 2)
    assert "· Anti-language" in (await (await result.press("Details")).press("Anti-language ▶")).text


async def test_the_seed_in_details_replays_a_result(world):
    first = await world.run("generate", prompt="The robot", top_k=4, top_p=0.9)
    seed = int((await first.press("Details")).text.split("seed `")[1].split("`")[0])
    assert (
        await (await world.run("generate", prompt="The robot", top_k=4, top_p=0.9, seed=seed)).record()
        == await first.record()
    )


@pytest.mark.parametrize(
    ("typed", "prompt"),
    [("This is ", "This is"), ('"This is "', "This is "), ("“ is”", " is"), ('"Hello"', '"Hello"'), ('"', '"'),
     ("a\0b\r\ne\u0301", "a\0b\r\ne\u0301"), ("a\ud800", "a\ufffd")],
)  # fmt: skip
async def test_a_prompt_is_stored_as_it_was_meant(world, typed, prompt):
    assert (await (await world.make(typed)).record())["prompt"] == prompt


@pytest.mark.usefixtures("gpt2")
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"prompt": "x" * 2001}, "The limit is 2,000"),
        ({"prompt": "🤗" * 400, "model": "gpt2"}, "1,200 tokens long, and gpt2 can hold 1,024"),
        ({"max_new_tokens": 301}, "at most 300"),
        ({"bottom_k": 50258, "model": "gpt2"}, "between 1 and 50,257"),
        ({"model": "../secret"}, "Choose from: toy, gpt2"),
    ],
)
async def test_bad_input_is_refused_privately_and_handed_back(world, options, cause):
    options = {"prompt": "Keep me"} | options
    refusal = await world.run("antilang", **options)
    assert refusal.private
    assert cause in refusal.text
    assert options["prompt"] in refusal.text + refusal.files.get("what-you-typed.txt", b"").decode()
    assert (await world.make()).number == 1


@pytest.mark.usefixtures("gpt2")
async def test_a_long_text_is_cut_in_the_message_and_whole_in_the_file(world):
    result = await world.run("generate", prompt="=" * 256, temperature=0, max_new_tokens=20, model="gpt2")
    assert len(result.text) < 700
    assert len(result.files["output.txt"]) > 1000
    assert result.files["output.txt"].decode() == "=" * 256 + (await result.record())["text"]


@pytest.mark.usefixtures("gpt2")
async def test_an_explicit_word_is_masked_everywhere_but_in_the_store(world):
    result = await world.make("Oh fuck", model="gpt2")
    details = await result.press("Details")
    assert "Oh ****" in result.text
    assert not any(b"fuck" in data for data in (await details.press("Save")).files.values())
    await (await details.press("Tokens")).pick("Look at a token", 0)
    assert "fuck" not in str([request.json for request in world.env.http_requests])
    assert world.sql("SELECT prompt FROM generations") == [(b"Oh fuck",)]


@pytest.mark.usefixtures("gpt2")
async def test_options_are_suggested(world):
    sizes = await world.alice.autocomplete(world.channel, "antilang", "bottom_k", "70")
    assert [choice["value"] for choice in sizes] == [70, 5, 1000, 25000]
    assert [c["value"] for c in await world.alice.autocomplete(world.channel, "generate", "model", "GP")] == ["gpt2"]


async def test_it_works_in_a_dm_where_there_is_nothing_to_share_with(world):
    user = world.env.create_user("dana")
    result = Shown.after(world, user, await user.slash("antilang", prompt="The robot"))
    assert list(result.buttons) == ["Again", "Details"]
    assert result.files
    assert (await result.press("Again")).number == 2


async def test_without_attach_files_the_text_and_its_odds_are_still_posted(world):
    await world.deny_bot(world.channel, attach_files=True, embed_links=True)
    result = await world.make("x " * 400)
    details = await result.press("Details")
    assert "typical token" in result.text
    assert (result.files, details.files) == ({}, {})
    assert "Attach Files" in (await details.press("Save")).text


@pytest.mark.usefixtures("gpt2")
async def test_again_and_continue_work_for_anyone_after_a_restart(world):
    first = await world.make(model="gpt2")
    details = await first.press("Details", by=world.bob)
    await world.restart()

    again, more = await first.press("Again", by=world.bob), await details.press("Continue")

    assert details.private
    assert "Delete" not in details.buttons
    assert (again.private, more.private) == (False, False)
    assert "continues #1" in more.text
    original, repeated, continued = await first.record(), await again.record(), await more.record()
    assert (repeated["prompt"], repeated["settings"]) == (original["prompt"], original["settings"])
    assert repeated["seed"] != original["seed"]
    assert continued["prompt_ids"] == original["prompt_ids"] + [token["id"] for token in original["tokens"]]
    assert world.sql("SELECT author_id FROM runs") == [(world.alice.id,), (world.bob.id,), (world.bob.id,)]


async def test_what_is_made_from_a_private_run_is_private(world):
    first = await world.make(private=True)
    assert first.private
    assert (await first.press("Again")).private
    assert (await (await first.press("Details")).press("Continue")).private


async def test_again_in_another_channel_does_not_carry_the_text_there(world):
    await world.make("staff only", where=await world.add_channel("staff", readers=[world.alice]))
    assert (await (await world.run("gallery show", number="1")).press("Again")).private


async def test_continue_fills_the_context_and_then_says_that_it_is_full(world):
    result = await world.make("a " * 900, max_new_tokens=100)
    last = await (await result.press("Details")).press("Continue")
    assert len((await last.record())["tokens"]) == 24
    refusal = await (await last.press("Details")).press("Continue")
    assert refusal.private
    assert "1,024 tokens long, and toy can hold 1,024" in refusal.text


async def test_details_pages_through_every_token(world):
    details = await (await world.make(max_new_tokens=60)).press("Details")
    assert (details.text.count("```"), "60 tokens" in details.alt) == (2, True)
    assert "chance │top pick" in (await details.press("Tokens")).text
    await (await details.press("Tokens 26–50 ▶")).press("Tokens 51–60 ▶")
    assert [option["value"] for option in details.menu("Look")["options"]] == [str(i) for i in range(50, 60)]
    assert "\n60 " in details.text
    assert "10 tokens" in details.alt
    assert "\n26 " in (await details.press("◀ Tokens 26–50")).text


@pytest.mark.usefixtures("gpt2")
@pytest.mark.parametrize(("label", "setting"), [("Go on normally", "temperature"), ("Go on inverted", "bottom_k")])
async def test_a_branch_takes_an_alternative_and_names_its_parent(world, label, setting):
    first = await world.make(model="gpt2", max_new_tokens=3)
    original = await first.record()
    token = await (await first.tokens(by=world.bob)).pick("Look at a token", 2)
    assert len(token.menu("Branch")["options"]) == 10

    branch = await (await token.pick("Branch", 1)).press(label)

    record = await branch.record()
    assert "branched from #1" in branch.text
    assert record["prompt_ids"] == original["prompt_ids"] + [t["id"] for t in original["tokens"][:2]]
    assert (record["tokens"][0]["id"], record["tokens"][0]["rank"]) == (original["tokens"][2]["likeliest"][1]["id"], 2)
    assert setting in record["settings"]
    assert "Continue" in (await (await token.press("◀ Back")).press("Back to Details")).buttons


@pytest.mark.usefixtures("gpt2")
async def test_analyse_needs_no_forward_pass_and_no_offered_model(world):
    result = await world.make(model="gpt2", max_new_tokens=12)
    world.models = world.models[:1]
    await world.restart()
    analysis = await (await result.press("Details")).press("Analyse")
    assert all(part in analysis.text for part in ("Unlabelled", "Under-trained candidates", "not as proof"))
    assert analysis.text.split("\n")[1].startswith("**Main sources:**")
    assert "Likely sources of 12 tokens" in analysis.alt
    assert "no longer offered" in (await result.press("Again")).text
    assert "nothing to analyse" in (await (await (await world.make()).press("Details")).press("Analyse")).text


async def test_delete_asks_first_and_then_old_buttons_say_that_it_is_gone(world):
    result = await world.make("forget-me")
    other = await result.press("Details", by=world.bob)
    await (await (await result.press("Details")).press("Delete")).press("Cancel")
    assert "Only its author" in (await result.send("delete:1", by=world.bob)).text
    assert world.count("runs") == 1

    done = await (await (await result.press("Details")).press("Delete")).press("Delete")

    assert "deleted" in done.text
    assert result.result.response is None
    await world.sweep()
    assert b"forget-me" not in world.database_bytes()
    assert "gone" in (await other.press("Continue")).text


async def test_a_slow_job_shows_progress_and_only_its_owner_stops_it(world, model, monkeypatch):
    monkeypatch.setattr("cogs.ui.delivery.QUIET_SECONDS", 0)
    model.seconds = 0.05
    asking = asyncio.create_task(world.make(max_new_tokens=300))
    while not any("Stop" in post.buttons for post in world.posts(world.channel)):
        await asyncio.sleep(0.02)
    (progress,) = world.posts(world.channel)
    stop = progress.buttons["Stop"]["custom_id"]
    stranger = progress.fire(stop, by=world.bob)
    progress.fire(stop, by=world.alice)
    result = await asking

    assert "Only the member who asked" in Shown.after(world, world.bob, stranger).text
    assert "Stopped early" in result.text
    assert len((await result.record())["tokens"]) < 300
    assert "no longer running" in (await result.send(stop)).text


async def test_a_job_ends_before_its_token_would(world, monkeypatch):
    monkeypatch.setattr("cogs.ui.delivery.DEADLINE_SECONDS", 0)
    assert "Discord's time limit" in (await world.make(max_new_tokens=300)).text


@pytest.mark.parametrize(("status", "code"), [(404, 10008), (404, 10015), (401, 50027), (400, 200000)])
async def test_a_refused_progress_edit_ends_the_job(world, model, monkeypatch, status, code):
    monkeypatch.setattr("cogs.ui.delivery.QUIET_SECONDS", 0)
    model.seconds = 0.02
    world.env.inject_error("PATCH", "/webhooks/*", status=status, code=code)
    result = await world.make(max_new_tokens=300)
    assert len(model.batches) < 300
    assert ("AutoMod" in result.text) == (code == 200000)
    assert "typical token" in (await world.make()).text


@pytest.mark.parametrize(
    ("status", "code", "told"),
    [(401, 50027, "time for this reply ran out"), (404, 10015, "time for this reply ran out"),
     (400, 200000, "AutoMod"), (500, 0, "did not accept the reply")],
)  # fmt: skip
async def test_a_result_is_saved_before_its_final_edit_and_fixed_text_replaces_a_refused_one(world, status, code, told):
    world.env.inject_error("PATCH", "/webhooks/*", status=status, code=code)
    assert told in (await world.make()).text
    assert "#1" in (await world.run("gallery mine")).text


async def test_a_failed_defer_drops_the_job_and_frees_the_slot(world):
    world.env.inject_error("POST", "/interactions/*", status=404, code=10062, times=3)
    for _ in range(3):
        await world.alice.slash(world.channel, "antilang", prompt="The robot")
    assert (await world.make()).number == 1


@pytest.mark.logs_an_error
async def test_a_fault_inside_a_step_is_told_and_the_next_command_works(world, model, caplog):
    model.broken = True
    assert "hit an error" in (await world.make("my private words")).text
    model.broken = False
    assert (await world.make()).number == 1
    assert "private words" not in caplog.text


@pytest.mark.logs_an_error
async def test_a_bug_behind_a_button_reaches_the_same_handler(world):
    result = await world.make()
    assert "went wrong on the bot's side" in (await result.send("continue:1:0:9")).text
    for retired in ("retired:1", "again", "again:1:2", "again:x", "shelf:99:0"):
        assert "no longer does anything" in (await result.send(retired)).text


async def test_with_a_locked_database_the_text_is_shown_unsaved_and_reading_goes_on(world):
    first = await world.make()
    with closing(sqlite3.connect(world.config.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        result = await world.make()
        assert "Continue" in (await first.press("Details")).buttons
    assert all(part in result.text for part in ("Not saved", "locked", "typical token"))
    assert (await world.make()).number == 2


async def test_with_a_full_disk_the_text_is_shown_unsaved(world):
    await world.make()
    database = world.service.outbox._store.database
    await database.write("PRAGMA max_page_count = 1")
    assert "disk is full" in (await world.make(max_new_tokens=300)).text
    await database.write("PRAGMA max_page_count = 100000")
    assert (await world.make(max_new_tokens=300)).number == 2


async def test_commands_sync_only_when_they_changed_and_need_no_privileged_intent(world):
    def syncs():
        return [request.json for request in world.env.http_requests if request.method == "PUT"]

    await world.restart()
    (commands,) = syncs()
    antilang = next(command for command in commands if command["name"] == "antilang")
    assert (antilang["contexts"], antilang["integration_types"]) == ([0, 1, 2], [0, 1])
    assert [name for name, on in world.bot.intents if on] == ["guilds", "guild_messages"]
    world.sql("UPDATE meta SET value = 'older' WHERE key = 'synced commands'")
    await world.restart()
    assert len(syncs()) == 2


async def test_the_moderators_commands_are_registered_for_servers_alone(world):
    (commands,) = (request.json for request in world.env.http_requests if request.method == "PUT")
    narrowed = {c["name"] for c in commands if (c["contexts"], c["integration_types"]) == ([0], [0])}
    assert narrowed == {"settings", "reports"}


async def test_where_uploads_are_refused_the_text_is_sent_alone(world, finds):
    world.env.inject_error("PATCH", "/webhooks/*", status=403, code=400001)
    result = await world.make()
    world.env.inject_error("POST", "/channels/*", status=403, code=400001)
    await result.share()
    for shown in (result, *world.posts(finds)):
        assert ("typical token" in shown.text, "refuses uploads" in shown.text, shown.files) == (True, True, {})
        assert "Again" in shown.buttons

"""A masked word, planted in every kind of text, reaches Discord through no door."""

import io
from zipfile import ZipFile

import pytest

from antilang.render.canvas import Canvas

# The toy model's story has this word, so the model writes it and offers it as an alternative.
WORD = "robot"


async def in_a_prompt(world):
    return await world.make(f"zebra {WORD} went", max_new_tokens=1)


async def in_the_output(world):
    result = await world.run("generate", prompt="the boat. The", temperature=0, max_new_tokens=30)
    assert WORD.encode() in (await world.stored_run(result.number)).generations[0].raw
    return result


async def in_an_alternative(world):
    result = await world.run("generate", prompt="said the", temperature=0, max_new_tokens=1)
    (generation,) = (await world.stored_run(result.number)).generations
    assert f" {WORD}".encode() in [generation.model.pieces[other.id] for other in generation.tokens[0].likeliest]
    return result


async def in_a_title(world):
    result = await world.make("went to", max_new_tokens=1)
    await result.share(f"My {WORD}")
    return result


async def in_a_reports_reason(world):
    result = await world.make("went to", max_new_tokens=1)
    await result.report(world.alice, f"Bad {WORD}")
    return result


async def in_a_members_name(world):
    named = world.member(f"Mr {WORD}")
    await (await world.make("went to", by=named, max_new_tokens=1)).share()
    await world.run("score", by=named, text="went")
    result = await world.make("went to", max_new_tokens=1)
    await result.report(named)
    return result


async def in_an_exploration(world):
    view = await world.run("explore", prompt=f"{WORD} said the")
    for label in ("Show the maths", "Draw 100 times", "Compare temperatures"):
        await (await view.press(label)).press("◀ Back to the chart")
    await view.press("Draw a token", by=world.bob)
    await (await view.press("Least likely")).pick("yourself", 0)
    game = await world.run("guess", prompt=f"{WORD} said the")
    await game.press(next(iter(game.buttons)))
    await game.press("Reveal")
    await world.run("explore", prompt=f"an unfinished {WORD}")
    return await view.press("Finish")


async def in_text_that_is_not_stored(world):
    await world.run("score", text=f"the {WORD}")
    await world.alice.context_menu(world.channel, "Score this", await world.bob.send(world.channel, WORD))
    await world.make(WORD, max_new_tokens=301)
    await world.make(f"{WORD} " * 400)
    await world.run("gallery search", text=WORD)
    return await world.make("went to", max_new_tokens=1)


async def open_every_door(world, result):
    details = await result.press("Details")
    await details.press("Save")
    await details.press("Tokens")
    await (await (await details.pick("Look at a token", 0)).pick("Branch", 0)).press("Go on normally")
    await (await (await details.press("◀ Back")).press("Back to Details")).press("Continue")
    await details.press("Analyse")
    await result.press("Again")
    await result.pick("another depth", 0)
    if not world.count("shares"):
        await result.share()
    await result.report(world.bob)
    await world.run("reports", by=world.mod)
    for name in ("top", "new", "mine", "random", "leaders"):
        if "Post here" in (listed := await world.run(f"gallery {name}")).buttons:
            await listed.press("Post here")
    await world.alice.autocomplete(world.channel, "gallery show", "number", "")
    await world.run("privacy export")


def everything_sent(world, since):
    for request in world.env.http_requests[since:]:
        yield str(request.json).encode()
    for name, data in world.uploads:
        if name.endswith(".zip"):
            with ZipFile(io.BytesIO(data)) as archive:
                yield from map(archive.read, archive.namelist())
        else:
            yield data


@pytest.mark.parametrize("masked", [True, False], ids=["masked", "control"])
@pytest.mark.parametrize(
    "plant",
    [in_a_prompt, in_the_output, in_an_alternative, in_a_title, in_a_reports_reason, in_an_exploration,
     in_a_members_name, in_text_that_is_not_stored],
)  # fmt: skip
async def test_a_masked_word_is_in_no_payload_file_or_image(world, finds, staff, monkeypatch, plant, masked):
    await world.run("settings mask", by=world.admin, words=WORD if masked else "turnip")
    monkeypatch.setattr("cogs.ui.delivery.QUIET_SECONDS", 0)
    drawn, draw = [], Canvas.text
    monkeypatch.setattr(Canvas, "text", lambda *a, **k: drawn.append(a[3].encode()) or draw(*a, **k))
    since = len(world.env.http_requests)

    await open_every_door(world, await plant(world))

    leaks = [sent for sent in (*everything_sent(world, since), *drawn) if WORD.encode() in sent]
    assert (leaks == []) if masked else leaks

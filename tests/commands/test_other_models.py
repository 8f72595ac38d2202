import pytest

from antilang.engine.loading import load_models
from antilang.settings import EngineSettings


@pytest.fixture(scope="module")
def smollm2():
    return load_models(EngineSettings(models=["smollm2"], device="cpu"))[0]


@pytest.fixture
def real_models(gpt2, smollm2):
    return [gpt2, smollm2]


async def test_versus_sets_two_models_anti_language_side_by_side(world):
    options = {"prompt": "This is", "seed": 1, "max_new_tokens": 3}
    result = await world.run("compare", model="gpt2", versus="smollm2", **options)
    assert all(part in result.text for part in ("**gpt2**", "**SmolLM2-135M**", "of 50,257", "of 49,152"))
    await world.restart()
    alone = [await (await world.run("antilang", model=name, **options)).record() for name in ("gpt2", "smollm2")]
    assert await result.record() == dict(zip(("antilang", "versus"), alone, strict=True))
    assert "· SmolLM2-135M" in (await (await result.press("Details")).press("SmolLM2-135M ▶")).text
    assert "**SmolLM2-135M**" in (await result.press("Again")).text
    assert "must be another model" in (await world.run("compare", model="gpt2", versus="GPT2", **options)).text


async def test_every_command_works_on_another_family(world):
    await world.run("settings model", by=world.admin, model="smollm2")
    result = await world.run("descend", prompt="My friend Dave is", max_new_tokens=4)
    assert (await result.record())["tokens"][-1]["rank_from_bottom"] <= 5
    analysed = await (await result.press("Details")).press("Analyse")
    assert all(part in analysed.text for part in ("Commonest tokens", "only for GPT-2's vocabulary"))
    assert "Drew" in (await (await world.run("explore", prompt="The robot")).press("Draw a token")).text
    assert "The likeliest was" in (await (await world.run("guess")).press("Reveal")).text
    assert "Most surprising: `banana`" in (await world.run("score", text="Thank you very banana")).text
    assert "of SmolLM2-135M" in (await world.run("token", text="faiss")).text

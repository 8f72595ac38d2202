import pytest

from tests.support.models import Altered
from tests.support.world import World


@pytest.fixture
def model():
    """The default model of `world`. Tests ask for gpt2 where its vocabulary matters."""
    return Altered()


@pytest.fixture
async def world(config, model, real_models, monkeypatch):
    monkeypatch.setattr("cogs.ui.publisher.COALESCE_SECONDS", 0.01)
    monkeypatch.setattr("cogs.guess.cog.COALESCE_SECONDS", 0.01)
    async with World.open(config, [model, *real_models]) as world:
        yield world


@pytest.fixture
async def finds(world):
    """A gallery channel."""
    channel = await world.add_channel("finds")
    await world.run("settings gallery", by=world.admin, channel=channel)
    return channel


@pytest.fixture
async def staff(world):
    """A reports channel."""
    channel = await world.add_channel("staff", readers=[world.mod, world.admin])
    await world.run("settings reports", by=world.admin, channel=channel)
    return channel

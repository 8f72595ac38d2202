import pytest

from tests.support.models import Altered
from tests.support.world import World


@pytest.fixture
def model(toy):
    """The default model of `world`. Tests ask for gpt2 where its vocabulary matters."""
    return Altered(toy)


@pytest.fixture
async def world(config, model, gpt2, monkeypatch):
    monkeypatch.setattr("cogs.publisher.COALESCE_SECONDS", 0.01)
    async with World.open(config, [model, gpt2]) as world:
        yield world


@pytest.fixture
async def finds(world):
    """A gallery channel."""
    channel = await world.add_channel("finds")
    await world.run("settings gallery", by=world.admin, channel=channel)
    return channel

import json
import logging
from pathlib import Path

import pytest
from hypothesis import settings

from antilang.engine.loading import load_models
from antilang.engine.models.toy import ToyModel
from antilang.generator import Generator
from antilang.settings import EngineSettings
from bot.config import Config

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")

DATA = Path(__file__).with_name("data")


@pytest.fixture(autouse=True)
def _apart_from_this_machine(tmp_path, monkeypatch):
    monkeypatch.delenv("DISCORD_TOKEN", raising=False)
    monkeypatch.setenv("ANTILANG_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _no_logged_errors(request, caplog):
    yield
    errors = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert bool(errors) == bool(request.node.get_closest_marker("logs_an_error")), errors


@pytest.fixture(scope="session")
def gpt2():
    return load_models(EngineSettings(device="cpu"))[0]


@pytest.fixture(scope="session")
def toy():
    return ToyModel()


@pytest.fixture(scope="session")
def sample():
    return json.loads((DATA / "published-sample.json").read_text())


@pytest.fixture
def config(tmp_path):
    return Config(data_dir=str(tmp_path / "data"))


@pytest.fixture
def real_models(request):
    """GPT-2 if the test asks for the `gpt2` fixture, so that the others need not wait for it to load."""
    return [request.getfixturevalue("gpt2")] if "gpt2" in request.fixturenames else []


@pytest.fixture
async def generator(config, real_models, toy):
    async with Generator(config.engine, config.limits, [*real_models, toy]) as generator:
        yield generator


@pytest.fixture(scope="session")
def toxic_bert():
    from bot.safety.classifier import ToxicBert  # Here, so that the other tests need not import torch.

    return ToxicBert()

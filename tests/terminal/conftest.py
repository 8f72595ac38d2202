import json

import pytest

from antilang.engine.loading import load_model as load_for_real
from bot.cli import main


@pytest.fixture
def loaded(request, monkeypatch):
    """Hand out the models that the tests have already loaded, and list each time that one is asked for."""
    names = []

    def load_model(name, settings):
        names.append(name)
        return request.getfixturevalue(name) if name in ("gpt2", "toy") else load_for_real(name, settings)

    monkeypatch.setattr("antilang.language_model.load_model", load_model)
    return names


@pytest.fixture
def antilang(loaded, capsys):
    """Run a command in this process."""

    def run(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in arguments else out

    return run

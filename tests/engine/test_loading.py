import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import torch
from safetensors.torch import load_file

from antilang.engine.loading import load_models
from antilang.errors import UserError
from antilang.settings import EngineSettings


def refusal(*names, **settings):
    with pytest.raises(UserError) as caught:
        load_models(EngineSettings(models=list(map(str, names)), **settings))
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_another_architecture_is_named(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "bert"}))
    assert "is a bert model" in refusal(tmp_path)


def test_a_missing_folder_is_named(tmp_path):
    assert "no model folder" in refusal(tmp_path / "nowhere")


@pytest.mark.parametrize("missing", ["model.safetensors", "tokenizer.json", "config.json"])
def test_an_incomplete_folder_gets_one_line(folder, missing):
    path = folder("gpt2")
    (path / missing).unlink()
    assert "Cannot load the model" in refusal(path)


def test_two_models_of_one_name_are_refused(folder):
    assert "Two models are called gpt2" in refusal(folder("gpt2"), folder("gpt2"))


def test_cuda_is_refused_where_there_is_none(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert "no CUDA device" in refusal("gpt2", device="cuda")


@pytest.fixture
def hub():
    """A stand-in for Hugging Face that answers every request with one status."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.asked += 1
            self.send_error(server.status)

        do_GET = do_HEAD  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.status = 0, 503
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def generate(hub, model, **more):
    command = [sys.executable, "-m", "bot", "generate", "Hi", "--max-new-tokens", "1", "--model", model]
    environment = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"} | more
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120, check=False)


@pytest.mark.parametrize(("status", "cause"), [(503, "cannot be reached"), (404, "There is no model")])
def test_a_hub_that_is_down_or_lacks_the_model_gets_one_line(hub, status, cause):
    hub.status = status
    done = generate(hub, "example/absent")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert cause in done.stderr


@pytest.mark.usefixtures("gpt2")
def test_a_cached_model_starts_without_the_network(hub):
    done = generate(hub, "gpt2")
    assert (done.returncode, done.stderr, hub.asked) == (0, "", 0)


@pytest.mark.parametrize(("threads", "expected"), [(0, 1), (3, 3)])
def test_by_default_there_are_no_more_threads_than_the_quota_allows(folder, monkeypatch, threads, expected):
    asked = []
    monkeypatch.setattr("joblib.cpu_count", lambda: 1)
    monkeypatch.setattr("torch.get_num_threads", lambda: 64)
    monkeypatch.setattr("torch.set_num_threads", asked.append)
    load_models(EngineSettings(models=[str(folder("gpt2"))], threads=threads))
    assert asked == [expected]


def test_a_cached_model_with_only_a_bin_file_starts_without_the_network(hub, folder, tmp_path):
    cached = tmp_path / "hub" / "models--example--old"
    snapshot = shutil.copytree(folder("untied"), cached / "snapshots" / ("0" * 40))
    torch.save(load_file(snapshot / "model.safetensors"), snapshot / "pytorch_model.bin")
    (snapshot / "model.safetensors").unlink()
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text("0" * 40)
    done = generate(hub, "example/old", HF_HUB_CACHE=str(tmp_path / "hub"))
    assert (done.returncode, done.stderr, hub.asked) == (0, "", 0)

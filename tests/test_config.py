import tomllib
from pathlib import Path

import pytest

from antilang.errors import UserError
from bot.config import Config, load_config

EXAMPLE = Path(__file__).parents[1] / "config.example.toml"


@pytest.fixture(autouse=True)
def _no_data_folder(monkeypatch):
    monkeypatch.delenv("ANTILANG_DATA_DIR")


def saved(data):
    Path("config.toml").write_bytes(data)
    return load_config()


def test_the_example_has_every_setting_at_its_default():
    assert tomllib.loads(EXAMPLE.read_text()).keys() == Config.model_fields.keys()
    assert load_config(EXAMPLE) == Config() == load_config()


def test_a_file_saved_by_notepad_reads_the_same():
    assert saved('\ufeffmodels = [" toy "]\r\nmax_waiting = "9"\r\n'.encode()) == Config(models=["toy"], max_waiting=9)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"max_new_token = 5", "no setting 'max_new_token'. Did you mean max_new_tokens"),
        (b"max_waiting = 0", "max_waiting: Input should be greater"),
        (b'models = "gpt2"', "models must be a list"),
        (b'data_dir = "C:\\Users\\me"', "Windows path in single ones"),
        (b'data_dir = "C:\\temp\\bot"', "Windows path in single"),
        ("device = “cpu”".encode(), "line 1.*straight quotes"),
        ("threads = 1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_mistake_is_named(data, cause):
    with pytest.raises(UserError, match=cause):
        saved(data)


@pytest.mark.parametrize("pasted", ["abc.def", "  abc.def\r\n", '"abc.def"', "' abc.def '", "“abc.def”", "Bot abc.def"])
def test_a_token_is_the_same_however_it_was_pasted(monkeypatch, pasted):
    monkeypatch.setenv("DISCORD_TOKEN", pasted)
    config = saved(b'token = "other"')
    assert config.bare_token == "abc.def"
    assert "abc.def" not in repr(config)


@pytest.mark.parametrize("data", [b'tokn = "abc.def"', b"token = abc.def", b'token = ["abc.def"]'])
def test_an_error_never_quotes_the_token(data):
    with pytest.raises(UserError) as caught:
        saved(data)
    assert "abc.def" not in str(caught.value)

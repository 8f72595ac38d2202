"""The operator's settings, from a TOML file and the environment."""

import os
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

from platformdirs import user_data_path
from pydantic import BaseModel, ConfigDict, Field, SecretStr, StringConstraints, ValidationError, field_validator
from pydantic_core import ErrorDetails

from antilang.errors import UserError
from antilang.settings import Device, EngineSettings, Limits

DEFAULT_FILE = Path("config.toml")

_ENGINE = EngineSettings()
_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Config(BaseModel):
    """Every setting. `config.example.toml` explains each."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    token: SecretStr = SecretStr("")
    data_dir: str = ""
    contact: str = Field(default="", max_length=200)
    models: tuple[_Name, ...] = Field(default=_ENGINE.models, min_length=1, max_length=24)
    device: Device = _ENGINE.device
    threads: int = Field(default=_ENGINE.threads, ge=0, le=1024)
    max_batch: int = Field(default=_ENGINE.max_batch, ge=2)
    cache_mb: int = Field(default=_ENGINE.cache_mb, ge=1)
    max_prompt_chars: int = Field(default=2000, ge=1, le=6000)
    max_new_tokens: int = Field(default=300, ge=1)
    max_waiting: int = Field(default=_ENGINE.max_waiting, ge=1)
    screen: bool = True
    max_per_member: int = Field(default=2, ge=1)

    @field_validator("data_dir", "models")
    @classmethod
    def _refuse_escapes(cls, value: str | tuple[str, ...]) -> str | tuple[str, ...]:
        """Catch "C:\\temp", which TOML reads with a tab in it."""
        if any(character < " " for character in "".join(value)):
            raise ValueError("a backslash was read as an escape, so write a Windows path in single quotes")
        return value

    @property
    def engine(self) -> EngineSettings:
        return EngineSettings(self.models, self.device, self.threads, self.max_batch, self.cache_mb, self.max_waiting)

    @property
    def limits(self) -> Limits:
        return Limits(prompt_chars=self.max_prompt_chars, new_tokens=self.max_new_tokens)

    @property
    def database(self) -> Path:
        folder = Path(self.data_dir).expanduser() if self.data_dir else user_data_path("antilang", False)
        return folder / "antilang.db"

    @property
    def bare_token(self) -> str:
        """The token without the spaces, quotes or `Bot` prefix that pasting brings along."""
        return self.token.get_secret_value().strip(" \t\r\n\u00a0\"'`“”‘’").removeprefix("Bot ").strip()


def load_config(path: Path | None = None) -> Config:
    """Read `path`, or else `config.toml` if there is one. The environment overrides the file."""
    if path is None and DEFAULT_FILE.exists():
        path = DEFAULT_FILE
    values = _read(path) if path else {}
    for variable, key in (("DISCORD_TOKEN", "token"), ("ANTILANG_DATA_DIR", "data_dir")):
        if value := os.environ.get(variable, "").strip():
            values[key] = value
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        # Not chained: pydantic's own message quotes the values, and one may be the token.
        raise UserError(f"{path}: {_explain(error.errors()[0])}") from None


def _read(path: Path) -> dict[str, object]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        hint = "Text goes in straight quotes, and a Windows path in single ones"
        raise UserError(f"{path} is not valid TOML: {error}. {hint}.") from error


def _explain(problem: ErrorDetails) -> str:
    key = str(problem["loc"][0])
    if problem["type"] == "extra_forbidden":
        guess = get_close_matches(key.lower(), Config.model_fields, n=1, cutoff=0.5)
        hint = f"Did you mean {guess[0]}?" if guess else "config.example.toml lists the settings."
        return f"there is no setting {key!r}. {hint}"
    if problem["type"] == "tuple_type":
        return f'{key} must be a list, such as ["gpt2"].'
    return f"{key}: {problem['msg'].removeprefix('Value error, ')}."

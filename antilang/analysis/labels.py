"""The model-labelled list of tokens in `labels.tsv`."""

import hashlib
from dataclasses import dataclass
from enum import Enum
from functools import cache
from importlib.resources import files

from antilang.model_info import ModelInfo

_GPT2_SIZE = 50257
_GPT2_VOCABULARY = "80fc72dae333882a37b202858853685b0232e9dd624396c1024fb93536a62a83"
"""The SHA-256 of GPT-2's tokens, joined by NULs."""


class Source(Enum):
    """The kind of training data that a token probably came from."""

    SHOPS = "shops"
    CHARGED = "charged"
    SCIENCE = "science"
    CULTURE = "culture"
    FANTASY = "fantasy"
    PLACES = "places"
    INTERFACE = "interface"
    GAMES = "games"
    NAMES = "names"
    CODE = "code"
    ENCODING = "encoding"
    WORDS = "words"
    UNKNOWN = "unknown"

    @property
    def title(self) -> str:
        return _TITLES[self]


_TITLES = {
    Source.SHOPS: "Online shops",
    Source.CHARGED: "Charged topics",
    Source.SCIENCE: "Science",
    Source.CULTURE: "Culture",
    Source.FANTASY: "Religion and fantasy",
    Source.PLACES: "Places",
    Source.INTERFACE: "Website interfaces",
    Source.GAMES: "Games",
    Source.NAMES: "Names in the news",
    Source.CODE: "Code and markup",
    Source.ENCODING: "Encoding debris",
    Source.WORDS: "Plain word fragments",
    Source.UNKNOWN: "Unknown",
}


@dataclass(frozen=True, slots=True)
class Label:
    """A token's likely sources, and the whole word that it is a fragment of, if that is evident."""

    sources: tuple[Source, ...]
    whole: str


@cache
def labels() -> dict[int, Label]:
    """Read the labels, by GPT-2 token id."""
    lines = files(__package__).joinpath("labels.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {int(i): Label(tuple(map(Source, sources.split(","))), "".join(whole)) for i, _, sources, *whole in rows}


@cache
def labels_for(model: ModelInfo) -> dict[int, Label]:
    """Return the labels if the model's vocabulary is GPT-2's, with or without added tokens, and otherwise none."""
    return labels() if hashlib.sha256(b"\0".join(model.pieces[:_GPT2_SIZE])).hexdigest() == _GPT2_VOCABULARY else {}

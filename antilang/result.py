"""What the library returns: a finished text, with what a script or a notebook wants of it."""

import statistics
from dataclasses import dataclass, fields
from typing import NamedTuple, Self

from antilang.analysis import analyse
from antilang.generation import Generation, Token
from antilang.render import export
from antilang.render.decoding import decode_masked, unmasked
from antilang.render.heatmap import whole_heat_map
from antilang.render.odds import odds
from antilang.render.text import plain
from antilang.samplers import BottomK

Row = dict[str, str | int | float | None]

_SETTINGS = ("bottom_k", "depth", "temperature", "top_k", "top_p")


@dataclass(frozen=True, slots=True)
class TextToken(Token):
    """A token with its text. A character that spans tokens is in the text of the last of them."""

    text: str = ""


@dataclass(frozen=True, slots=True, repr=False)
class Result(Generation):
    """A prompt's continuation, or a scored text. A notebook shows it as its heat map."""

    tokens: tuple[TextToken, ...]

    @classmethod
    def of(cls, generation: Generation) -> Self:
        texts, names = decode_masked(generation, unmasked).tokens, [field.name for field in fields(Token)]
        tokens = (
            TextToken(**{name: getattr(token, name) for name in names}, text=plain(text))
            for token, text in zip(generation.tokens, texts, strict=True)
        )
        return cls(generation.request, tuple(tokens), generation.finish)

    @property
    def prompt(self) -> str:
        return self.request.prompt.raw.decode(errors="replace")

    @property
    def seed(self) -> int | None:
        """What replays it. A scored text has none."""
        return None if self.request.is_scoring else self.request.seed

    def rows(self) -> list[Row]:
        """Give a row for each token, for `pandas.DataFrame`."""
        return [
            {
                "position": position,
                "id": token.id,
                "text": token.text,
                "logprob": token.logprob,
                "rank": token.rank,
                "rank_from_bottom": token.rank_from_bottom,
                "chance": token.chance,
                "undertrained_distance": self.model.undertrained_distance(token.id),
            }
            for position, token in enumerate(self.tokens)
        ]

    def summary(self) -> Row:
        """Give one row for the whole text. Every result has the same columns, with None where one does not apply."""
        request, logprobs, analysis = self.request, [token.logprob for token in self.tokens], analyse(self)
        options = {} if request.is_scoring else request.sampler.options()
        # Not None for the whole vocabulary: pandas would leave those rows out of a grouping.
        settings: Row = dict.fromkeys(_SETTINGS) | ({"depth": "all"} if isinstance(request.sampler, BottomK) else {})
        return {
            "prompt": self.prompt,
            "model": self.model.name,
            "sampler": None if request.is_scoring else request.sampler.kind,
            **{name: options.get(name, unset) for name, unset in settings.items()},
            "max_new_tokens": request.max_new_tokens,
            "seed": self.seed,
            "text": self.text,
            "tokens": len(self.tokens),
            "finish": self.finish and self.finish.value,
            "typical_odds": odds(self.typical_logprob) if logprobs else None,
            "typical_logprob": self.typical_logprob if logprobs else None,
            "mean_logprob": statistics.fmean(logprobs) if logprobs else None,
            "undertrained_share": analysis.candidate_share if analysis else None,
            "token_ids": " ".join(map(str, self.ids)),
        }

    def to_dict(self) -> export.Json:
        """Give everything, as the terminal's `--json` does."""
        return export.generation_record(self, unmasked)

    def heat_map(self) -> bytes:
        """Draw all tokens, as a PNG."""
        return whole_heat_map([self])

    def _repr_png_(self) -> bytes:
        return self.heat_map()

    def __repr__(self) -> str:
        return f"Result(model={self.model.name!r}, seed={self.seed}, prompt={self.prompt!r}, text={self.text!r})"


class Comparison(NamedTuple):
    """Normal text and anti-language from one prompt and seed. A notebook shows both in one heat map."""

    normal: Result
    antilang: Result

    def heat_map(self) -> bytes:
        """Draw both, as a PNG."""
        return whole_heat_map(self)

    def _repr_png_(self) -> bytes:
        return self.heat_map()

"""The options of the library's commands."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from antilang.samplers import Descent, Sampler
from antilang.settings import EngineSettings
from antilang.terminal import batch, generating, tokens

_T = TypeVar("_T")

Handler = Callable[[EngineSettings, argparse.Namespace], None]


def add_commands(command: Callable[[str, Handler, str], argparse.ArgumentParser]) -> None:
    """Add the commands to a program. `command` takes a name, a handler and a summary, and makes the parser."""
    generate = command("generate", generating.generate, "Write anti-language, or normal text.")
    compare = command("compare", generating.compare, "Write normal text beside anti-language.")
    descend = command("descend", generating.descend, "Write a text that sinks from language to anti-language.")
    direction = generate.add_mutually_exclusive_group()
    direction.add_argument("--normal", action="store_true", help="sample normally")
    for group in (direction, compare, descend):
        group.add_argument("--bottom-k", type=int, metavar="K", help="draw from the K least likely (default: 5)")
    for sub in (generate, compare):
        sub.add_argument("--depth", type=_depth, metavar="D", help="draw among the D likeliest only (default: all)")
        _add_normal_options(sub)
    for sub in (generate, compare, descend):
        sub.add_argument("prompt", help="the text to continue, taken exactly as given; - reads standard input")
        sub.add_argument("--max-new-tokens", type=int, metavar="N", help="default: 50; 25 to compare, 40 to descend")
        sub.add_argument("--seed", type=int, metavar="S", help="replay a result")
        sub.add_argument("--output", type=Path, metavar="FILE", help="save the prompt and continuation as UTF-8")

    descend.set_defaults(bottom_k=Descent.k)
    compare.add_argument("--versus", metavar="M", help="set this model's anti-language beside the first's instead")

    score = command("score", generating.score, "Show how likely each token of a text is.")
    subject = score.add_mutually_exclusive_group(required=True)
    subject.add_argument("text", nargs="?", help="the text to score; - reads standard input")
    subject.add_argument("--ids", metavar="1,2,3", help="score these token ids instead")
    score.add_argument("--prompt", default="", help="what comes before the text")
    score.set_defaults(output=None)

    token = command("token", tokens.look_up, "Show what a token is, and whether the model can repeat it.")
    which = token.add_mutually_exclusive_group(required=True)
    which.add_argument("text", nargs="?", help="the token's text; - reads standard input")
    which.add_argument("--id", type=int, metavar="N", help="the token's id")

    many = command("batch", batch.run, "Run a file of prompts under every combination of some settings.")
    _add_batch_options(many)

    for sub in (generate, compare, descend, score, token):
        sub.add_argument("--model", metavar="M", help="a name such as gpt2-medium or toy, or a folder")
        sub.add_argument("--json", action="store_true", help="print JSON and nothing else")
    for sub in (generate, compare, descend, score, many):
        sub.add_argument("--special-tokens", action="store_true", help="read <|endoftext|> and the like as tokens")
    for sub in (generate, compare, descend, score):
        sub.add_argument("--image", type=Path, metavar="FILE", help="save the heat map as a PNG")
        sub.add_argument("--analyse", action="store_true", help="sort the tokens by their likely source")


def _add_normal_options(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--temperature", type=float, metavar="T", help="0 is greedy (default: 0.8)")
    sub.add_argument("--top-k", type=int, metavar="K", help="keep the K likeliest (default: off)")
    sub.add_argument("--top-p", type=float, metavar="P", help="keep the likeliest that reach P (default: 0.95)")


def _add_batch_options(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("file", metavar="FILE", help="one prompt a line, in UTF-8; - reads standard input")
    sub.add_argument("--output", type=Path, metavar="FILE", help="a .csv or .jsonl file (default: print CSV)")
    sub.add_argument("--json", action="store_true", help="print JSON Lines, with every token")
    sub.add_argument("--model", type=_list_of(str), metavar="M,M", help="names or folders")
    direction = sub.add_mutually_exclusive_group()
    direction.add_argument("--bottom-k", type=_list_of(_positive), metavar="K,K", help="default: 5")
    direction.add_argument("--normal", action="store_true", help="sample normally")
    sub.add_argument("--depth", type=_list_of(_positive_or_all), metavar="D,D", help="numbers or all (default: all)")
    _add_normal_options(sub)
    length = Sampler.default_length
    sub.add_argument("--max-new-tokens", type=_positive, default=length, metavar="N", help=f"default: {length}")
    sub.add_argument("--repeats", type=_positive, default=1, metavar="N", help="run each with N seeds (default: 1)")
    sub.add_argument("--seed", type=int, metavar="S", help="give every prompt the seeds S, S+1… (default: random)")


def _depth(text: str) -> int | None:
    try:
        return None if text.lower() == "all" else int(text)
    except ValueError:
        raise argparse.ArgumentTypeError('expected a whole number, or "all"') from None


def _positive(text: str) -> int:
    if not text.isdecimal() or text.startswith("0"):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, with no comma in it, and not {text!r}")
    return int(text)


def _positive_or_all(text: str) -> int | None:
    return None if text.lower() == "all" else _positive(text)


def _list_of(read: Callable[[str], _T]) -> Callable[[str], list[_T]]:
    def comma_separated(text: str) -> list[_T]:
        parts = [part.strip() for part in text.split(",") if part.strip()]
        if not parts:
            raise argparse.ArgumentTypeError("expected a value, or several with commas between them")
        return [*dict.fromkeys(map(read, parts))]

    return comma_separated

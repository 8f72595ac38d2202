"""The options of `generate`, `compare` and `score`."""

import argparse
from collections.abc import Awaitable, Callable
from pathlib import Path

from antilang.settings import EngineSettings, Limits
from antilang.terminal import generating

Handler = Callable[[EngineSettings, Limits, argparse.Namespace], Awaitable[None]]


def add_commands(command: Callable[[str, Handler, str], argparse.ArgumentParser]) -> None:
    """Add the commands to a program. `command` takes a name, a handler and a summary, and makes the parser."""
    generate = command("generate", generating.generate, "Write anti-language, or normal text.")
    compare = command("compare", generating.compare, "Write normal text beside anti-language.")
    direction = generate.add_mutually_exclusive_group()
    direction.add_argument("--normal", action="store_true", help="sample normally")
    for group in (direction, compare):
        group.add_argument("--bottom-k", type=int, metavar="K", help="draw from the K least likely (default: 5)")
    for sub in (generate, compare):
        sub.add_argument("prompt", help="the text to continue, taken exactly as given")
        sub.add_argument("--temperature", type=float, metavar="T", help="0 is greedy (default: 0.8)")
        sub.add_argument("--top-k", type=int, metavar="K", help="keep the K likeliest (default: off)")
        sub.add_argument("--top-p", type=float, metavar="P", help="keep the likeliest that reach P (default: 0.95)")
        sub.add_argument("--max-new-tokens", type=int, metavar="N", help="default: 50, or 25 in a comparison")
        sub.add_argument("--seed", type=int, metavar="S", help="replay a result")
        sub.add_argument("--output", type=Path, metavar="FILE", help="save the prompt and continuation as UTF-8")

    score = command("score", generating.score, "Show how likely each token of a text is.")
    subject = score.add_mutually_exclusive_group(required=True)
    subject.add_argument("text", nargs="?", help="the text to score")
    subject.add_argument("--ids", type=_ids, metavar="1,2,3", help="score these token ids instead")
    score.add_argument("--prompt", default="", help="what comes before the text")
    score.set_defaults(output=None)

    for sub in (generate, compare, score):
        sub.add_argument("--model", metavar="M", help="a name such as gpt2-medium or toy, or a folder")
        sub.add_argument("--json", action="store_true", help="print JSON and nothing else")
        sub.add_argument("--image", type=Path, metavar="FILE", help="save the heat map as a PNG")
        sub.add_argument("--analyse", action="store_true", help="sort the tokens by their likely source")


def _ids(text: str) -> list[int]:
    try:
        return [int(part) for part in text.strip("[] \n").replace(",", " ").split()]
    except ValueError:
        raise argparse.ArgumentTypeError("expected whole numbers, such as 1,2,3") from None

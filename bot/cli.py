"""The `antilang` command."""

import argparse
import asyncio
import io
import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from bot.config import Config, load_config
from bot.errors import UserError
from bot.render.text import visible
from bot.terminal import generating, operating

_NO_TOKEN = """\
The bot needs a Discord token.
  1. Open https://discord.com/developers/applications and choose New Application.
  2. Under Bot, choose Reset Token, and copy the token.
  3. Start again with it in DISCORD_TOKEN, as in: DISCORD_TOKEN=... antilang run
To try anti-language without Discord: antilang generate "This is \""""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return the exit status: 2 for something that the user can put right."""
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal can encode anti-language.
    _set_up_logging(timestamps=options.command == "run")
    try:
        asyncio.run(options.handler(load_config(options.config), options))
    except UserError as error:
        print(visible(str(error)), file=sys.stderr)
        return 2
    except ConnectionError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


async def _run(config: Config, _: argparse.Namespace) -> None:
    if not config.bare_token:
        raise UserError(_NO_TOKEN)
    from bot.client import serve  # Only this command needs discord.py.

    await serve(config)


def _set_up_logging(*, timestamps: bool) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s" if timestamps else "%(message)s")
    # Never DEBUG: there discord.py logs whole payloads, with members' prompts in them.
    for name in ("bot", "cogs", "discord"):
        logging.getLogger(name).setLevel(logging.INFO)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="antilang", description="Run a language model backwards.")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, handler: object, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.add_argument("--config", type=Path, metavar="FILE", help="settings (default: config.toml, if present)")
        sub.set_defaults(handler=handler)
        return sub

    command("run", _run, "Start the Discord bot.")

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

    backup = command("backup", operating.backup, "Copy the database, even while the bot runs.")
    backup.add_argument("file", type=Path, metavar="FILE")

    reports = command("reports", operating.reports, "List the reports from DMs and from servers without the bot.")
    verdict = reports.add_mutually_exclusive_group()
    verdict.add_argument("--remove", type=int, metavar="REPORT", help="delete the reported result")
    verdict.add_argument("--dismiss", type=int, metavar="REPORT", help="close the report and keep the result")
    return parser


def _ids(text: str) -> list[int]:
    try:
        return [int(part) for part in text.strip("[] \n").replace(",", " ").split()]
    except ValueError:
        raise argparse.ArgumentTypeError("expected whole numbers, such as 1,2,3") from None

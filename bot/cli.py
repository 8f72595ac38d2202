"""The `antilang` command."""

import argparse
import asyncio
import io
import logging
import sys
from collections.abc import Callable, Coroutine, Sequence
from pathlib import Path

from antilang.errors import UserError
from antilang.render.text import visible
from antilang.terminal.arguments import Handler, add_commands
from antilang.terminal.output import patient_output
from bot import operating
from bot.config import Config, load_config

_Command = Callable[[Config, argparse.Namespace], None]
_BotHandler = Callable[[Config, argparse.Namespace], Coroutine[None, None, None]]

_NO_TOKEN = """\
The bot needs a Discord token.
  1. Open https://discord.com/developers/applications and choose New Application.
  2. Under Bot, choose Reset Token, and copy the token.
  3. Start again with it in DISCORD_TOKEN, as in: DISCORD_TOKEN=... antilang run
To try anti-language without Discord: antilang generate "This is \""""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return the exit status: 2 for something that the user can put right."""
    options = _parser().parse_args(arguments)
    prints_a_table = options.command == "batch"
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Not every terminal can encode anti-language. A table is data, and is UTF-8 whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8" if prints_a_table else None, errors="backslashreplace")
    _set_up_logging(timestamps=options.command == "run")
    try:
        with patient_output(carry_on=not prints_a_table):
            options.handler(load_config(options.config), options)
    except UserError as error:
        print(visible(str(error)), file=sys.stderr)
        return 2
    except ConnectionError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        print(visible(f"Cannot use {error.filename or 'standard output'}: {error.strerror}."), file=sys.stderr)
        return 2
    return 0


async def _run(config: Config, _: argparse.Namespace) -> None:
    if not config.bare_token:
        raise UserError(_NO_TOKEN)
    from bot.client import serve  # Only this command needs discord.py.

    await serve(config)


def _set_up_logging(*, timestamps: bool) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s" if timestamps else "%(message)s")
    # Never DEBUG: there discord.py logs whole payloads, with members' prompts in them.
    for name in ("antilang", "bot", "cogs", "discord"):
        logging.getLogger(name).setLevel(logging.INFO)
    if not timestamps:
        logging.getLogger("antilang.engine.kernels").setLevel(logging.WARNING)  # A command prints only its result.


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="antilang", description="Run a language model backwards.")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, handler: _Command, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.add_argument("--config", type=Path, metavar="FILE", help="settings (default: config.toml, if present)")
        sub.set_defaults(handler=handler)
        return sub

    def bot_command(name: str, handler: _BotHandler, summary: str) -> argparse.ArgumentParser:
        return command(name, lambda config, options: asyncio.run(handler(config, options)), summary)

    def library_command(name: str, handler: Handler, summary: str) -> argparse.ArgumentParser:
        return command(name, lambda config, options: handler(config.engine, options), summary)

    bot_command("run", _run, "Start the Discord bot.")
    add_commands(library_command)

    backup = bot_command("backup", operating.backup, "Copy the database, even while the bot runs.")
    backup.add_argument("file", type=Path, metavar="FILE")

    move = bot_command("move", operating.move, "Hand the data folder over to another Discord application.")
    move.add_argument("application", type=_number, metavar="APPLICATION_ID")

    reports = bot_command("reports", operating.reports, "List the reports from DMs and from servers without the bot.")
    verdict = reports.add_mutually_exclusive_group()
    verdict.add_argument("--remove", type=_number, metavar="REPORT", help="delete the reported result")
    verdict.add_argument("--dismiss", type=_number, metavar="REPORT", help="close the report and keep the result")
    verdict.add_argument("--block", type=_number, metavar="REPORT", help="remove it, and block its author there")
    verdict.add_argument("--unblock", type=_number, metavar="USER", help="lift the block on a user id")
    return parser


def _number(text: str) -> int:
    if not (text.isdecimal() and len(text) < 20 and 0 < int(text) < 2**63):
        raise argparse.ArgumentTypeError("expected a positive whole number of at most 19 digits")
    return int(text)

"""`backup` and `reports`, which work beside a running bot."""

import asyncio
from argparse import Namespace

from antilang.errors import UserError
from antilang.render.decoding import unmasked
from antilang.render.export import output_text
from antilang.render.text import one_line
from bot import service
from bot.config import Config


async def backup(config: Config, options: Namespace) -> None:
    _require_database(config)
    await asyncio.to_thread(service.backup, config.database, options.file)
    print(f"Copied {config.database} to {options.file}.")


async def reports(config: Config, options: Namespace) -> None:
    _require_database(config)
    async with service.Service.open(config, exclusive=False) as opened:
        if options.remove is not None or options.dismiss is not None:
            await opened.moderation.operator_close(options.remove or options.dismiss or 0, remove=bool(options.remove))
        waiting = await opened.moderation.operator_queue()
    for report, run in waiting:
        print(f"Report {report.id}, on result #{run.id}: {one_line(report.reason)}")
        print(f"  {one_line(output_text(run.generations, unmasked).decode())}")
    if not waiting:
        print("No reports are waiting.")


def _require_database(config: Config) -> None:
    if not config.database.exists():
        raise UserError(f"There is no database at {config.database}. Is that the data folder that the bot uses?")

"""The operator's commands. `backup` and `reports` work beside a running bot."""

import asyncio
from argparse import Namespace

from antilang.errors import UserError
from antilang.render.text import one_line
from bot import service
from bot.config import Config
from bot.domain.guilds import KEPT_DAYS_AFTER_REMOVAL


async def backup(config: Config, options: Namespace) -> None:
    _require_database(config)
    await asyncio.to_thread(service.backup, config.database, options.file)
    print(f"Copied {config.database} to {options.file}.")


async def move(config: Config, options: Namespace) -> None:
    _require_database(config)
    async with service.Service.open(config) as opened:
        await opened.guilds.move_to(options.application)
    print(
        f"The data now belongs to application {options.application}. Once that bot has started, "
        f"any server that does not add it within {KEPT_DAYS_AFTER_REMOVAL} days has its data erased."
    )


async def reports(config: Config, options: Namespace) -> None:
    _require_database(config)
    async with service.Service.open(config, exclusive=False) as opened:
        if reported := options.remove or options.block:
            subject = (await opened.reports.for_operator(reported)).subject
            await opened.moderation.remove_as_operator(subject, block=bool(options.block))
            print("Removed. The running bot takes down the messages that it can reach within 15 minutes.")
        elif options.dismiss:
            await opened.reports.dismiss(await opened.reports.for_operator(options.dismiss))
        elif options.unblock:
            await opened.blocks.lift(None, options.unblock)
        waiting, blocks = await opened.reports.operator_queue(), await opened.blocks.by_operator()
    for report in waiting:
        print(f"Report {report.id}, on {report.subject.label}: {one_line(report.reason)}")
        print(f"  {one_line(report.text)}")
    if not waiting:
        print("No reports are waiting.")
    for block in blocks:
        print(f"Blocked: user {block.user_id}, {one_line(block.name)}")


def _require_database(config: Config) -> None:
    if not config.database.exists():
        raise UserError(f"There is no database at {config.database}. Is that the data folder that the bot uses?")

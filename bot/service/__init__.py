"""The use cases. `Writer` needs no database and serves the terminal; `Service` is everything, for the bot."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Self

from bot.config import Config
from bot.engine import Model
from bot.service.desk import Desk, Ticket
from bot.service.explorer import Explorer
from bot.service.gallery import Gallery
from bot.service.moderation import Moderation
from bot.service.outbox import Outbox
from bot.service.privacy import Privacy
from bot.service.runs import Runs
from bot.service.servers import Servers
from bot.service.writer import Writer
from bot.store import Database, Store, backup

__all__ = ["Service", "Ticket", "Writer", "backup"]


class Service:
    def __init__(self, config: Config, writer: Writer, store: Store) -> None:
        self.config = config
        self.writer = writer
        self.servers = Servers(store)
        self.desk = Desk(config, writer, self.servers)
        self.runs = Runs(store, self.desk)
        self.explorer = Explorer(store, writer, self.desk)
        self.gallery = Gallery(store, self.runs, self.servers)
        self.moderation = Moderation(store, self.runs, self.servers)
        self.outbox = Outbox(store)
        self.privacy = Privacy(store, self.desk, self.servers)

    @classmethod
    @asynccontextmanager
    async def open(cls, config: Config, models: Sequence[Model] = (), *, exclusive: bool = True) -> AsyncIterator[Self]:
        """Open the store and the engine. Without `models`, call `writer.load()` before any generation."""
        async with Database.open(config.database, exclusive=exclusive) as database, Writer(config, models) as writer:
            service = cls(config, writer, Store(database))
            await service.servers.load()
            yield service

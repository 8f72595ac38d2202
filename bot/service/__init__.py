"""The use cases. The cogs reach the generator and the store only through these."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Self

from antilang.engine import Model
from antilang.generator import Generator
from bot.config import Config
from bot.service.admission import Admission
from bot.service.blocks import BlockService
from bot.service.explorer import ExploreService
from bot.service.gallery import GalleryService
from bot.service.games import GameService
from bot.service.guilds import GuildService
from bot.service.models import ModelService
from bot.service.moderation import ModerationService
from bot.service.outbox import Outbox
from bot.service.privacy import PrivacyService
from bot.service.publicity import Publicity
from bot.service.reports import ReportService
from bot.service.runs import RunService
from bot.service.screen import Classifier, Screen
from bot.service.scrubbing import Scrubber
from bot.service.turns import Worker
from bot.store import Store, backup
from bot.store.database import Database

__all__ = ["Service", "backup"]


class Service:
    """One service for each subject, sharing a generator and a store."""

    def __init__(self, config: Config, generator: Generator, store: Store, classifier: Classifier | None) -> None:
        self.config = config
        self.guilds = GuildService(store, config.limits)
        self.admission = Admission(generator, self.guilds, config.max_per_member)
        self.worker = Worker(generator)
        self.models = ModelService(generator, self.guilds)
        self.screen = Screen(self.worker, self.guilds, enabled=config.screen, classifier=classifier)
        self.publicity = Publicity(store, self.guilds, self.screen)
        self.runs = RunService(store, self.models)
        self.explorer = ExploreService(store, self.models, self.admission, self.worker)
        self.blocks = BlockService(store, self.admission)
        self.gallery = GalleryService(store, self.runs, self.guilds, self.screen, self.blocks)
        self.games = GameService(store, self.models, self.admission, self.worker)
        self.reports = ReportService(store, self.runs, self.guilds)
        self.moderation = ModerationService(store, self.blocks)
        self.outbox = Outbox(store, self.guilds, self.gallery)
        self.privacy = PrivacyService(store, self.admission, self.guilds, self.worker)
        self.scrubber = Scrubber(store, self.admission)

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        config: Config,
        models: Sequence[Model] = (),
        classifier: Classifier | None = None,
        *,
        exclusive: bool = True,
    ) -> AsyncIterator[Self]:
        """Open the store and the generator. Without `models`, await `load_models` before any generation."""
        async with (
            Database.open(config.database, exclusive=exclusive) as database,
            Generator(config.engine, config.limits, models) as generator,
        ):
            service = cls(config, generator, Store(database), classifier)
            await service.guilds.load()
            await service.blocks.load()
            yield service

    async def load_models(self) -> None:
        """Load the screen first: it shrinks once loaded, so this order needs less memory at its peak."""
        await self.screen.load()
        await self.models.load()

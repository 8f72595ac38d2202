"""SQLite, through aiosqlite: the connection, and the queries by subject."""

from bot.store.base import TableStore
from bot.store.blocks import BlockStore
from bot.store.database import Database
from bot.store.erasure import Erasure
from bot.store.explorations import ExplorationStore
from bot.store.gallery import GalleryStore
from bot.store.games import GameStore
from bot.store.guilds import GuildStore
from bot.store.messages import PublicMessageStore
from bot.store.meta import MetaStore
from bot.store.posts import PostStore
from bot.store.progress import ProgressStore
from bot.store.reports import ReportStore
from bot.store.requests import RequestStore
from bot.store.runs import RunStore
from bot.store.schema import backup

__all__ = ["Database", "Store", "backup"]


class Store:
    """Every store of one database. One that is assigned here takes part in exports and erasures."""

    def __init__(self, database: Database) -> None:
        self.meta = MetaStore(database)
        self.requests = RequestStore(database)
        self.runs = RunStore(database, self.requests)
        self.gallery = GalleryStore(database)
        self.reports = ReportStore(database)
        self.explorations = ExplorationStore(database, self.requests)
        self.games = GameStore(database, self.requests)
        self.messages = PublicMessageStore(database)
        self.blocks = BlockStore(database)
        self.progress = ProgressStore(database)
        # After the others: their deletions queue posts, which erasing a server must then drop.
        self.posts = PostStore(database)
        self.guilds = GuildStore(database)
        self.all = [store for store in vars(self).values() if isinstance(store, TableStore)]
        self.erasure = Erasure(database, self.all)
        self.database = database

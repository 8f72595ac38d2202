"""SQLite, through aiosqlite: the connection, and the queries by subject."""

from bot.store.database import Database
from bot.store.erasure import Erasure
from bot.store.explorations import Explorations
from bot.store.gallery import Gallery
from bot.store.guilds import Guilds
from bot.store.posts import Posts
from bot.store.reports import Reports
from bot.store.requests import Requests
from bot.store.runs import Runs
from bot.store.schema import backup

__all__ = ["Database", "Store", "backup"]


class Store:
    def __init__(self, database: Database) -> None:
        requests = Requests(database)
        self.database = database
        self.runs = Runs(database, requests)
        self.explorations = Explorations(database, requests)
        self.gallery = Gallery(database)
        self.reports = Reports(database)
        self.posts = Posts(database)
        self.guilds = Guilds(database)
        self.erasure = Erasure(database)

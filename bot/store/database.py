"""The connections: one that writes, a transaction at a time, and one that reads and never waits for it."""

import asyncio
import logging
import shutil
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any, Self

import aiosqlite
from filelock import FileLock, Timeout

from bot.errors import StorageError
from bot.store.schema import prepare

log = logging.getLogger(__name__)

# At DEBUG, aiosqlite logs every statement with its values, prompts included.
logging.getLogger("aiosqlite").setLevel(logging.INFO)

Row = sqlite3.Row
Parameters = Sequence[object] | Mapping[str, object]

SCRUB_DUE = "scrub due"
"""The key in `meta` that the schema's triggers set at any deletion."""

_ROOM_TO_REWRITE = 2.2
"""A rewrite makes a temporary copy and then logs every page, so it needs this many times the file's size."""

_LOCK_WAIT_SECONDS = 2
_SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
_CAUSES = {sqlite3.SQLITE_FULL: "the bot's disk is full", sqlite3.SQLITE_BUSY: "another program has locked it"}


class Queries:
    """A connection, reduced to running one statement."""

    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection

    async def run(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        with _explained():
            return list(await self._connection.execute_fetchall(sql, parameters))

    async def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in await self.run(sql, parameters)]

    async def value(self, sql: str, parameters: Parameters = ()) -> Any:  # noqa: ANN401
        """Return the first row's first value, or None without a row."""
        return next(iter(await self.column(sql, parameters)), None)


class Database:
    """An open database. Query it through `read`, and change it through `write` or `transaction`."""

    def __init__(self, path: Path, writer: aiosqlite.Connection, reader: aiosqlite.Connection) -> None:
        self.read = Queries(reader)
        self._writer = writer
        self._path = path
        self._lock = asyncio.Lock()
        self.waiting_writes = 0

    @classmethod
    @asynccontextmanager
    async def open(cls, path: Path, *, exclusive: bool = True) -> AsyncIterator[Self]:
        """Open the database, creating or migrating it. `exclusive` refuses a second bot on the same folder."""
        async with AsyncExitStack() as stack:
            try:
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                if exclusive:
                    stack.enter_context(FileLock(path.with_suffix(".lock"), timeout=0))
                await asyncio.to_thread(prepare, path)
                writer, reader = await _connect(stack, path), await _connect(stack, path)
            except Timeout as error:
                raise StorageError(f"Another Antilang is already running on {path.parent}.") from error
            except (OSError, sqlite3.Error) as error:
                raise StorageError(f"Cannot open the database {path}: {error}.") from error
            yield cls(path, writer, reader)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Queries]:
        """Commit all of the block or none. Never await Discord inside: every other write waits."""
        queries = Queries(self._writer)
        async with self._writing():
            try:
                await queries.run("BEGIN IMMEDIATE")
                yield queries
                await queries.run("COMMIT")
            except BaseException:
                await self._writer.rollback()
                raise

    async def write(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        """Run one statement as a transaction of its own."""
        async with self._writing():
            return await Queries(self._writer).run(sql, parameters)

    async def scrub(self, give_way: Callable[[], bool]) -> bool:
        """Rewrite the file, so that no byte of a deleted row is left. Return False if that was not finished.

        `secure_delete` blanks a deleted row, but not the copies that SQLite left when it moved the row between pages.
        `give_way` is asked again and again, from another thread, whether to abandon the rewrite.
        """
        needed = int(_ROOM_TO_REWRITE * await self.read.value(_SIZE))
        if (free := shutil.disk_usage(self._path.parent).free) < needed:
            log.warning(
                "Clearing deleted data needs %d MB of free disk space, and there are %d.", needed >> 20, free >> 20
            )
            return False
        queries = Queries(self._writer)
        async with self._lock:
            # The temporary copy goes beside the database: that disk was checked, and may be the only encrypted one.
            await queries.run(
                "PRAGMA temp_store_directory = '{}'".format(str(self._path.parent.resolve()).replace("'", "''"))
            )
            await self._writer.set_progress_handler(give_way, 1000)
            try:
                await self._writer.execute("VACUUM")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_INTERRUPT:
                    log.warning("The database could not be rewritten: %s", error)
                return False
            finally:
                await self._writer.set_progress_handler(lambda: False, 0)
                # The log holds old pages, and after a failure it may hold the last of the disk.
                (checkpoint,) = await queries.run("PRAGMA wal_checkpoint(TRUNCATE)")
            if not checkpoint["busy"]:
                await queries.run("DELETE FROM meta WHERE key = ?", (SCRUB_DUE,))
            return not checkpoint["busy"]

    @asynccontextmanager
    async def _writing(self) -> AsyncIterator[None]:
        self.waiting_writes += 1
        try:
            async with self._lock:
                yield
        finally:
            self.waiting_writes -= 1


async def _connect(stack: AsyncExitStack, path: Path) -> aiosqlite.Connection:
    connection = await stack.enter_async_context(
        aiosqlite.connect(path, isolation_level=None, timeout=_LOCK_WAIT_SECONDS)
    )
    connection.row_factory = Row
    await connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
    return connection


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        log.warning("The database failed: %s", error)
        cause = _CAUSES.get(error.sqlite_errorcode & 0xFF, "it could not be read or written")
        raise StorageError(f"The database is not working: {cause}. Try again, or tell the bot's operator.") from error

"""The database as a file: checking, migrating and copying it. These calls block."""

import logging
import sqlite3
import stat
from contextlib import closing, suppress
from importlib.resources import files
from pathlib import Path

from bot.errors import StorageError
from bot.store import packing

log = logging.getLogger(__name__)

_APPLICATION_ID = int.from_bytes(b"ANTI")
_OLDEST_SQLITE = (3, 38)


def prepare(path: Path) -> None:
    """Create the database or bring it up to date. One that cannot be used is refused untouched."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise StorageError(f"This Python has SQLite {sqlite3.sqlite_version}. Antilang needs 3.38 or later.")
    scripts = sorted(files(__package__).joinpath("migrations").iterdir(), key=lambda script: script.name)
    version = _checked_version(path) if path.exists() else 0
    if version > len(scripts):
        raise StorageError(
            f"{path} was written by a newer Antilang (format {version}; this one reads up to {len(scripts)}). "
            "Upgrade, or restore a backup."
        )
    _keep_from_other_users(path)
    if 0 < version < len(scripts):
        _copy(path, path.with_name(f"{path.name}.v{version}.bak"))
    for copy in path.parent.glob(f"{path.name}.v*.bak"):
        log.warning("%s keeps data that members erase. Delete it once the upgrade works.", copy)
    # Foreign keys stay off here, so that a migration can rebuild a table without cascading deletes.
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.create_aggregate("report_text", 4, _ReportText)  # type: ignore[arg-type]
        for number, script in enumerate(scripts[version:], version + 1):
            connection.executescript(
                f"BEGIN IMMEDIATE; {script.read_text(encoding='utf-8')}\n"
                f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {number}; COMMIT;"
            )


def backup(path: Path, target: Path) -> None:
    """Write a consistent copy, even while the bot runs. Nothing is overwritten."""
    if target.exists():
        raise StorageError(f"{target} already exists. Choose a new name.")
    _copy(path, target)


class _ReportText:
    """An SQL aggregate for migration 5: a run's title and texts, which SQL alone cannot decode."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def step(self, title: str | None, prompt: bytes, tokens: bytes, pieces: bytes) -> None:
        if title and not self._parts:
            self._parts.append(title.encode())
        vocabulary = packing.unpack_pieces(pieces)
        self._parts.append(prompt + b"".join(vocabulary[token.id] for token in packing.unpack_tokens(tokens)))

    def finalize(self) -> bytes:
        return b"\n\n".join(self._parts)


def _keep_from_other_users(path: Path) -> None:
    """Create the file readable by its owner alone, or make it so if everyone can read it. SQLite's own follow it."""
    if not path.exists():
        path.touch(mode=0o600)
    for file in (path, path.with_name(f"{path.name}-wal"), path.with_name(f"{path.name}-shm")):
        with suppress(FileNotFoundError, PermissionError):  # Only its owner may change a file's mode.
            if file.stat().st_mode & stat.S_IROTH:
                file.chmod(0o600)


def _copy(path: Path, target: Path) -> None:
    partial = target.with_name(f"{target.name}.partial")
    try:
        partial.unlink(missing_ok=True)
        partial.touch(mode=0o600)
        try:
            with closing(_read_only(path)) as connection:
                connection.execute("VACUUM INTO ?", (str(partial),))
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except (OSError, sqlite3.Error) as error:
        raise StorageError(f"Cannot copy the database to {target}: {error}.") from error


def _checked_version(path: Path) -> int:
    damaged = f"{path} is damaged, or is not an Antilang database. It was left as it is: restore a backup."
    try:
        with closing(_read_only(path)) as connection:
            verdict, application, version, tables = connection.execute(
                """SELECT quick_check, application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                FROM pragma_quick_check(1), pragma_application_id, pragma_user_version"""
            ).fetchone()
    except sqlite3.OperationalError:
        raise  # Locked or unreadable, which says nothing against the file.
    except sqlite3.DatabaseError as error:
        raise StorageError(damaged) from error
    if verdict != "ok" or (tables and application != _APPLICATION_ID):
        raise StorageError(damaged)
    return int(version)


def _read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)

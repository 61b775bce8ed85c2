"""The workspace folder and its database."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock
from sqlite_utils import Database

from ratcot.core.errors import RatcotError
from ratcot.store.migrations import migrations

FORMAT_VERSION = 1  # the number of migrations


def connect(path: Path, synchronous: str) -> Database:
    path.parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(path, timeout=60, isolation_level=None)
    if connection.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
        with FileLock(f"{path}.lock"):  # SQLite does not wait for others when it changes the mode
            connection.execute("PRAGMA journal_mode = WAL")
    connection.execute(f"PRAGMA synchronous = {synchronous}")
    connection.execute("PRAGMA foreign_keys = ON")
    return Database(connection, recursive_triggers=True, execute_plugins=False)


class Workspace:
    """One folder with the database, caches and trained models. Each thread gets its own connection."""

    def __init__(self, folder: Path | None = None) -> None:
        chosen = folder or os.environ.get("RATCOT_HOME") or platformdirs.user_data_path("ratcot", False)
        self.folder = Path(chosen).expanduser().resolve()
        self.cache_folder = self.folder / "cache"
        self._local = threading.local()
        self._writer = threading.RLock()  # threads queue here, since SQLite makes them sleep and poll
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._migrate()
        except (OSError, sqlite3.DatabaseError) as error:
            raise RatcotError(
                f"The workspace {self.folder} cannot be opened ({error}). "
                "Set RATCOT_HOME to a workspace, or to an empty folder that you can write to."
            ) from error

    @property
    def db(self) -> Database:
        if not hasattr(self._local, "db"):
            self._local.db = connect(self.folder / "ratcot.db", "FULL")
        return self._local.db

    def run_folder(self, run: int) -> Path:
        return self.folder / "runs" / str(run)

    def job_file(self, job: int, suffix: str) -> Path:
        (self.folder / "jobs").mkdir(exist_ok=True)
        return self.folder / "jobs" / f"{job}.{suffix}"

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that takes the write lock at once: one that upgrades later fails under contention."""
        with self._writer, self._transaction("BEGIN IMMEDIATE"):
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Several queries that see the same moment."""
        with self._transaction("BEGIN"):
            yield

    def execute(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        return self.db.conn.execute(sql, parameters)

    def rows(self, sql: str, *parameters: Any) -> Iterator[dict[str, Any]]:
        return iter(self.db.query(sql, parameters))

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(sql, *parameters).fetchone()
        return None if row is None else row[0]

    def insert(self, table: str, **columns: Any) -> int:
        marks = ", ".join("?" * len(columns))
        cursor = self.execute(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})", *columns.values())
        assert cursor.lastrowid is not None
        return cursor.lastrowid

    def update(self, table: str, key: int, **columns: Any) -> None:
        changes = ", ".join(f"{column} = ?" for column in columns)
        self.execute(f"UPDATE {table} SET {changes} WHERE key = ?", *columns.values(), key)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        connection = self.db.conn
        if connection.in_transaction:
            yield
            return
        connection.execute(begin)
        try:
            yield
            connection.commit()
        except BaseException:
            connection.rollback()
            raise

    def _migrate(self) -> None:
        version = len(migrations.applied(self.db))
        if version > FORMAT_VERSION:
            raise RatcotError(
                f"The workspace {self.folder} has format {version}, and this ratcot reads up to format "
                f"{FORMAT_VERSION}. Upgrade ratcot."
            )
        if migrations.pending(self.db):
            with self.writing():
                migrations.apply(self.db)

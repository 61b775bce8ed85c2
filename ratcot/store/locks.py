"""A lock that many can share or one can hold alone. SQLite has one on every system, freed however its holder dies."""

import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ratcot.core.errors import RatcotError

_PATIENCE_SECONDS = 600


class Share:
    """Held until it is released or dropped. Taking it waits while someone is alone."""

    def __init__(self, path: Path) -> None:
        connection = sqlite3.connect(path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False)
        self.release = weakref.finalize(self, connection.close)
        connection.executescript("BEGIN; SELECT * FROM sqlite_master")


@contextmanager
def alone(path: Path, refusal: str) -> Iterator[None]:
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
        try:
            connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")  # a full disk has no room for one
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise RatcotError(refusal) from None
        yield

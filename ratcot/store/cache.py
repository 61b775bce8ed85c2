"""Arrays that are costly to compute, by a key of their content. Deleting the cache loses only time."""

import hashlib
import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ratcot.store.database import connect


def content_key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


class ArrayCache:
    def __init__(self, folder: Path) -> None:
        self._db = connect(folder / "arrays.db", "NORMAL")
        self._db.execute("CREATE TABLE IF NOT EXISTS arrays (key TEXT PRIMARY KEY, data BLOB NOT NULL)")

    def __contains__(self, key: str) -> bool:
        return self._db.execute("SELECT 1 FROM arrays WHERE key = ?", [key]).fetchone() is not None

    def __getitem__(self, key: str) -> NDArray[Any]:
        row = self._db.execute("SELECT data FROM arrays WHERE key = ?", [key]).fetchone()
        if row is None:
            raise KeyError(key)
        return np.load(io.BytesIO(row[0]), allow_pickle=False)

    def put(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Store all of them, or none."""
        with self._db.atomic():
            for key, array in arrays.items():
                data = io.BytesIO()
                np.save(data, array, allow_pickle=False)
                self._db.execute("REPLACE INTO arrays VALUES (?, ?)", [key, data.getvalue()])

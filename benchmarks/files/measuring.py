"""Runs the real command, and measures it."""

import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    status: int
    output: str
    cpu_seconds: float
    megabytes: float  # at the peak
    longest_wait: float  # in seconds, of another writer to the workspace


def measured(home: Path, *arguments: object) -> Cost:
    command = [sys.executable, "-c", "from ratcot.cli.main import main; main()", *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, env=os.environ | {"RATCOT_HOME": str(home)}, stdout=log, stderr=log)
        watched, longest = psutil.Process(process.pid), 0.0
        while watched.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.1)
            longest = max(longest, _wait_to_write(home / "ratcot.db"))
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        peak = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
        return Cost(process.returncode, log.read(), usage.ru_utime + usage.ru_stime, peak, longest)


def _wait_to_write(database: Path) -> float:
    if not database.with_name("ratcot.db-wal").exists():
        return 0
    with closing(sqlite3.connect(database, timeout=600, isolation_level=None)) as connection:
        start = time.monotonic()
        connection.execute("BEGIN IMMEDIATE")
        connection.execute("ROLLBACK")
        return time.monotonic() - start

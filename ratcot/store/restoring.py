"""Restores a backup: unpacked and checked beside the workspace, then put in its place."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from sqlite_utils import Database

from ratcot.core.errors import RatcotError
from ratcot.store import backups, jobs, layout, locks
from ratcot.store.database import FORMAT_VERSION, Workspace
from ratcot.store.migrations import migrations


def restore(path: Path, folder: Path, *, replace: bool) -> Path | None:
    """Returns where the workspace that was there is kept, if there was one."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    in_use = f"The workspace {folder} is in use. Stop its server and any running command, then restore again."
    with locks.alone(folder / layout.WORKSPACE_LOCK, in_use):
        if (folder / layout.RESTORED).exists():
            layout.finish_restoring(folder)
        if not replace and _holds_data(folder):
            raise RatcotError(
                f"The workspace {folder} holds data. Set RATCOT_HOME to another folder, or replace it with --replace."
            )
        unpacked = folder / layout.UNPACKING
        shutil.rmtree(unpacked, ignore_errors=True)  # of a restore that was killed
        try:
            for part in (layout.RUNS, layout.JOBS):
                (unpacked / part).mkdir(parents=True)
            version = backups.unpack(path, unpacked, FORMAT_VERSION)
            try:
                _prepare(unpacked, version)
            except sqlite3.DatabaseError as error:
                raise backups.not_whole(path) from error
            unpacked.rename(folder / layout.RESTORED)
        finally:
            shutil.rmtree(unpacked, ignore_errors=True)
        return layout.finish_restoring(folder)


def _prepare(folder: Path, version: int) -> None:
    """Check it, bring it to the present format, and treat its running jobs as after a crash."""
    with closing(sqlite3.connect(folder / layout.DATABASE)) as connection:
        applied = migrations.applied(Database(connection, execute_plugins=False))
        if not 0 < len(applied) == version or connection.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
            raise sqlite3.DatabaseError
    with closing(Workspace(folder)) as workspace:
        jobs.recover_abandoned(workspace)
        # Only the database's main file is moved, and this reports a full disk where closing would not.
        workspace.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()


def _holds_data(folder: Path) -> bool:
    """A database that cannot be read may well hold some."""
    if any((folder / layout.RUNS).glob("*")) or any((folder / layout.JOBS).glob("*")):
        return True
    if not (folder / layout.DATABASE).exists():
        return False
    try:
        with closing(sqlite3.connect(folder / layout.DATABASE)) as connection:
            return connection.execute("SELECT 1 FROM studies").fetchone() is not None
    except sqlite3.DatabaseError:
        return True

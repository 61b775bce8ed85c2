"""The job queue.

Whoever runs a job holds a lock file for it. The system frees that lock however the holder dies,
so a running job whose lock is free has been abandoned.
"""

import json
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from filelock import FileLock, Timeout

from ratcot.core.jobs import Job, JobKind, JobState
from ratcot.core.study import Study
from ratcot.store.database import Workspace

_MOST_ATTEMPTS = 3
_SELECT = "SELECT j.*, s.name FROM jobs AS j JOIN studies AS s ON s.key = j.study"


def enqueue(
    workspace: Workspace, study: Study, kind: JobKind, request: dict[str, Any], *, by_command: bool = False
) -> int:
    return workspace.insert(
        "jobs",
        study=study.key,
        kind=kind,
        request=json.dumps(request),
        by_command=by_command,
        created=time.time(),
    )


def get(workspace: Workspace, key: int) -> Job | None:
    return next(map(_job, workspace.rows(f"{_SELECT} WHERE j.key = ?", key)), None)


def newest_first(workspace: Workspace, study: Study) -> list[Job]:
    return [_job(row) for row in workspace.rows(f"{_SELECT} WHERE study = ? ORDER BY j.key DESC", study.key)]


@contextmanager
def claim_next(workspace: Workspace) -> Iterator[int | None]:
    """Hold the oldest queued job, if there is one."""
    oldest = "SELECT min(key) FROM jobs WHERE state = 'queued'"
    with ExitStack() as held:
        key = None
        if workspace.value(oldest) is not None:  # an idle worker takes no write lock
            with workspace.writing():
                key = workspace.value(oldest)
                if key is not None and not _start(workspace, key, held):
                    key = None
        yield key


@contextmanager
def claim_new(workspace: Workspace, study: Study, kind: JobKind, request: dict[str, Any]) -> Iterator[int]:
    """Hold a new job that a command runs itself. No worker ever sees it queued."""
    with ExitStack() as held:
        with workspace.writing():
            key = enqueue(workspace, study, kind, request, by_command=True)
            _start(workspace, key, held)
        yield key


def report(workspace: Workspace, key: int, stage: str, done: float, total: float, seconds: float) -> None:
    workspace.update("jobs", key, stage=stage, done=done, total=total, stage_seconds=seconds)


def set_device(workspace: Workspace, key: int, device: str) -> None:
    workspace.update("jobs", key, device=device)


def add_notice(workspace: Workspace, key: int, message: str) -> None:
    workspace.execute("UPDATE jobs SET notices = json_insert(notices, '$[#]', ?) WHERE key = ?", message, key)


def finish(workspace: Workspace, key: int, state: JobState, error: str | None = None) -> None:
    """End a running job. The first verdict stands."""
    workspace.execute("UPDATE jobs SET state = ?, error = ? WHERE key = ? AND state = 'running'", state, error, key)


def hand_back(workspace: Workspace, key: int) -> None:
    """Queue a running job again because the app is stopping, which does not count against it."""
    sql = "UPDATE jobs SET state = 'queued', attempts = attempts - 1 WHERE key = ? AND state = 'running'"
    workspace.execute(sql, key)


def forget(workspace: Workspace, key: int) -> None:
    """Remove a job, unless it has begun a run."""
    workspace.execute("DELETE FROM jobs WHERE key = ?1 AND NOT EXISTS (SELECT 1 FROM runs WHERE job = ?1)", key)


def cancel(workspace: Workspace, key: int) -> None:
    workspace.execute(
        """UPDATE jobs SET cancel_requested = 1, state = iif(state = 'queued', 'cancelled', state)
           WHERE key = ? AND state IN ('queued', 'running')""",
        key,
    )


def recover_abandoned(workspace: Workspace) -> None:
    """Queue again, or end, each running job whose holder has died."""
    for row in list(workspace.rows("SELECT * FROM jobs WHERE state = 'running'")):
        with ExitStack() as held:
            if not _lock(workspace, row["key"], held):
                continue
            if row["cancel_requested"]:
                finish(workspace, row["key"], "cancelled")
            elif row["by_command"]:
                finish(workspace, row["key"], "failed", "The command that ran it was stopped. Start it again.")
            elif row["attempts"] >= _MOST_ATTEMPTS:
                reason = f"Its worker died {_MOST_ATTEMPTS} times. Check the machine's free memory and disk."
                finish(workspace, row["key"], "failed", reason)
            else:
                finish(workspace, row["key"], "queued")


def _start(workspace: Workspace, key: int, held: ExitStack) -> bool:
    if not _lock(workspace, key, held):
        return False
    workspace.execute(
        """UPDATE jobs SET state = 'running', attempts = attempts + 1, stage = 'Starting', done = 0, total = 0,
                           notices = '[]' WHERE key = ?""",
        key,
    )
    return True


def _lock(workspace: Workspace, key: int, held: ExitStack) -> bool:
    try:
        held.enter_context(FileLock(workspace.job_file(key, "lock"), blocking=False))
    except Timeout:
        return False
    return True


def _job(row: dict[str, Any]) -> Job:
    plain = (
        "key",
        "kind",
        "state",
        "stage",
        "done",
        "total",
        "stage_seconds",
        "device",
        "error",
        "attempts",
        "created",
    )
    return Job(
        study=row["name"],
        request=json.loads(row["request"]),
        notices=tuple(json.loads(row["notices"])),
        cancel_requested=bool(row["cancel_requested"]),
        **{column: row[column] for column in plain},
    )

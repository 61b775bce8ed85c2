"""What every job works with: the store, its study, a device, and a way to report."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from ratcot.core.errors import Cancelled
from ratcot.core.jobs import Job
from ratcot.core.study import Study
from ratcot.store import jobs
from ratcot.store.database import Workspace

_REPORT_SECONDS = 0.5


class JobProgress:
    """A `Progress` that writes to the job's record, and stops the job when someone cancels it."""

    def __init__(self, workspace: Workspace, job: int, watcher: Callable[[Job], None] | None = None) -> None:
        self._workspace, self._job, self._watcher = workspace, job, watcher
        self._stage, self._total, self._began, self._reported = "", 0.0, 0.0, 0.0

    def stage(self, name: str, total: float = 0) -> None:
        self._stage, self._total, self._began = name, total, time.monotonic()
        self._report(0)

    def reach(self, done: float) -> None:
        if time.monotonic() - self._reported >= _REPORT_SECONDS:
            self._report(done)

    def notice(self, message: str) -> None:
        jobs.add_notice(self._workspace, self._job, message)
        self._look()

    def device(self, description: str) -> None:
        jobs.set_device(self._workspace, self._job, description)
        self._look()

    def _report(self, done: float) -> None:
        self._reported = time.monotonic()
        jobs.report(self._workspace, self._job, self._stage, done, self._total, self._reported - self._began)
        self._look()

    def _look(self) -> None:
        job = jobs.get(self._workspace, self._job)
        if job is None or job.cancel_requested:
            raise Cancelled
        if self._watcher:
            self._watcher(job)


@dataclass(frozen=True)
class JobContext:
    workspace: Workspace
    study: Study
    job: int
    progress: JobProgress

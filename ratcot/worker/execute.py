"""Runs one claimed job to its end, and records how it ended."""

import traceback
from collections.abc import Callable
from dataclasses import replace

from ratcot.core.errors import Cancelled, RatcotError
from ratcot.core.jobs import EvaluateRequest, Job, JobState, TranslateRequest
from ratcot.core.settings import InferRequest, TrainRequest
from ratcot.core.space import DiskFull, as_refusal, is_full
from ratcot.store import jobs
from ratcot.store.cache import NotCached
from ratcot.store.database import Workspace
from ratcot.worker import evaluating, inferring, training, translating
from ratcot.worker.context import JobContext, JobProgress
from ratcot.workspace.scheduler import scheduler_for_job
from ratcot.workspace.studies import get_study

_MOST_REBUILDS = 3


def execute(
    workspace: Workspace, key: int, watcher: Callable[[Job], None] | None = None, scheduler: str | None = None
) -> None:
    """Whatever stopped the job is raised again, after it is recorded. A `scheduler` replaces the workspace's."""
    try:
        with jobs.working_on(workspace, key):
            job = jobs.get(workspace, key)
            if job is None or job.state != "running":
                return
            context = JobContext(workspace, get_study(workspace, job.study), key, JobProgress(workspace, key, watcher))
            if job.kind in ("train", "translate"):
                context = replace(context, scheduler=scheduler_for_job(workspace, scheduler))
            _run_mending(context, job)
            _end(workspace, key, "done")
    except Cancelled:
        _end(workspace, key, "cancelled")
        raise
    except Exception as error:
        if is_full(error):
            _end(workspace, key, "failed", str(DiskFull()))
            raise DiskFull from error
        if refusal := as_refusal(error):
            _end(workspace, key, "failed", str(refusal))
        else:
            jobs.log(workspace, key, traceback.format_exc())
            _end(workspace, key, "failed", f"An unexpected fault stopped it: {error!r:.300}")
        raise


def _run_mending(context: JobContext, job: Job) -> None:
    """Every job begins by computing what the cache lacks, so running it again repairs the cache."""
    for _ in range(_MOST_REBUILDS):
        try:
            return _run(context, job)
        except NotCached:
            context.progress.notice("Part of the cache was damaged or deleted, and is computed again.")
    raise RatcotError(f"The cache in {context.workspace.cache_folder} keeps getting damaged. Check that disk.")


def _run(context: JobContext, job: Job) -> None:
    if job.kind == "infer":
        inferring.run(context, InferRequest(**job.request))
    elif job.kind == "translate":
        translating.run(context, TranslateRequest(**job.request))
    elif job.kind == "evaluate":
        evaluating.run(context, EvaluateRequest(**job.request))
    else:
        training.run(context, TrainRequest(**job.request))


def _end(workspace: Workspace, key: int, state: JobState, error: str | None = None) -> None:
    jobs.log(workspace, key, f"{state.capitalize()}. {error or ''}".strip())
    try:
        jobs.finish(workspace, key, state, error)
    except Exception as failure:
        if is_full(failure):
            raise DiskFull from failure
        raise

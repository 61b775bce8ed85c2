"""Runs one claimed job to its end, and records how it ended."""

from collections.abc import Callable

from ratcot.core.errors import Cancelled, RatcotError
from ratcot.core.jobs import EvaluateRequest, Job, TranslateRequest
from ratcot.core.settings import InferRequest, TrainRequest
from ratcot.store import jobs
from ratcot.store.database import Workspace
from ratcot.worker import evaluating, inferring, training, translating
from ratcot.worker.context import JobContext, JobProgress
from ratcot.workspace.studies import get_study


def execute(workspace: Workspace, key: int, watcher: Callable[[Job], None] | None = None) -> None:
    """Whatever stopped the job is raised again, after it is recorded."""
    job = jobs.get(workspace, key)
    assert job is not None
    context = JobContext(workspace, get_study(workspace, job.study), key, JobProgress(workspace, key, watcher))
    try:
        if job.kind == "infer":
            inferring.run(context, InferRequest(**job.request))
        elif job.kind == "translate":
            translating.run(context, TranslateRequest(**job.request))
        elif job.kind == "evaluate":
            evaluating.run(context, EvaluateRequest(**job.request))
        else:
            training.run(context, TrainRequest(**job.request))
    except Cancelled:
        jobs.finish(workspace, key, "cancelled")
        raise
    except RatcotError as error:
        jobs.finish(workspace, key, "failed", str(error))
        raise
    except Exception as error:
        jobs.finish(workspace, key, "failed", f"An unexpected fault stopped it: {error!r:.300}")
        raise
    jobs.finish(workspace, key, "done")

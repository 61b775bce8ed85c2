"""A command runs its job itself, and the app shows it like any other job."""

from ratcot.cli.progress import watching
from ratcot.core.errors import Cancelled, RatcotError
from ratcot.core.study import Study
from ratcot.store import jobs as queue
from ratcot.workspace.jobs import Request, check_request, get_job, stored_request
from ratcot.workspace.scheduler import checked_scheduler
from ratcot.workspace.studies import Workspace


def run_here(workspace: Workspace, study: Study, request: Request, scheduler: str | None = None) -> int:
    """A `scheduler` replaces the workspace's."""
    kind, scheduler = check_request(workspace, study, request), scheduler and checked_scheduler(scheduler)
    with queue.claim_new(workspace, study, kind, stored_request(request)) as key:
        try:
            _run(workspace, key, scheduler)
        except RatcotError:
            queue.forget(workspace, key)  # a refused command leaves nothing behind
            raise
    return key


def resume_here(workspace: Workspace, study: Study, key: int) -> None:
    with queue.claim_again(workspace, get_job(workspace, study, key).key):
        _run(workspace, key, None)


def _run(workspace: Workspace, key: int, scheduler: str | None) -> None:
    try:
        from ratcot.worker.execute import execute  # loads torch, which the other commands do without

        with watching() as watcher:
            execute(workspace, key, watcher, scheduler)
    except KeyboardInterrupt:
        queue.finish(workspace, key, "cancelled")
        raise Cancelled from None

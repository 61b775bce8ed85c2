"""A command runs its job itself, and the app shows it like any other job."""

from dataclasses import asdict

from ratcot.cli.progress import watching
from ratcot.core.errors import Cancelled, RatcotError
from ratcot.core.study import Study
from ratcot.store import jobs as queue
from ratcot.workspace.jobs import Request, check_request
from ratcot.workspace.studies import Workspace


def run_here(workspace: Workspace, study: Study, request: Request) -> int:
    kind = check_request(workspace, study, request)
    from ratcot.worker.execute import execute  # loads torch, which the other commands do without

    with queue.claim_new(workspace, study, kind, asdict(request)) as key, watching() as watcher:
        try:
            execute(workspace, key, watcher)
        except RatcotError:
            queue.forget(workspace, key)  # a refused command leaves nothing behind
            raise
        except KeyboardInterrupt:
            queue.finish(workspace, key, "cancelled")
            raise Cancelled from None
    return key

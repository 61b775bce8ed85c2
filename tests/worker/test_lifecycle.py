"""The worker's processes, under the real server."""

import signal

from ratcot.core.settings import InferRequest, TrainRequest
from ratcot.store import jobs
from ratcot.workspace.jobs import cancel_job, queue_job
from tests.samples import review_rows, with_votes
from tests.server import Server, is_gone, wait_for

ENDLESS = TrainRequest(labelled=1, seeds=1000)


def both_processes(server):
    """The worker, and its job's process."""
    return wait_for(lambda: len(found := server.process.children(recursive=True)) >= 2 and found)


def reaches(workspace, key, state):
    return wait_for(lambda: jobs.get(workspace, key).state == state)


def test_the_worker_stops_with_the_app_and_its_job_is_taken_up_again(home, workspace, study):
    key = queue_job(workspace, study, ENDLESS)
    for end in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        with Server(home) as server:
            processes = both_processes(server)
            assert jobs.get(workspace, key).state == "running"
            server.process.send_signal(end)
            wait_for(lambda processes=processes: all(map(is_gone, processes)), 30)
            server.process.wait(30)
        assert (jobs.get(workspace, key).state, jobs.get(workspace, key).attempts) == ("queued", 0)


def test_the_queue_goes_on_after_a_cancel_a_crash_and_the_workers_death(home, workspace, study_from):
    study = study_from(with_votes(review_rows(20)))
    with Server(home) as server:
        cancelled = queue_job(workspace, study, ENDLESS)
        _, job = both_processes(server)
        cancel_job(workspace, study, cancelled)
        reaches(workspace, cancelled, "cancelled")
        assert is_gone(job)

        crashed = queue_job(workspace, study, ENDLESS)
        both_processes(server)[1].kill()
        reaches(workspace, crashed, "failed")
        assert "Its process ended" in jobs.get(workspace, crashed).error

        orphaned = queue_job(workspace, study, InferRequest("majority"))
        both_processes(server)[0].kill()
        reaches(workspace, orphaned, "done")
        assert jobs.get(workspace, orphaned).attempts == 2

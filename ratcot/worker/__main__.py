"""`python -m ratcot.worker PARENT` is the worker, and `python -m ratcot.worker PARENT JOB` is one job.

Both end when the process PARENT does, however it dies.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from ratcot.core.errors import Cancelled, RatcotError
from ratcot.store.database import Workspace
from ratcot.worker.supervisor import serve


def _when_gone(pid: int, action: Callable[[], None]) -> None:
    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        action()

    threading.Thread(target=watch, daemon=True).start()


def _run_worker(parent: int) -> None:
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=stopping.set).start())
    _when_gone(parent, stopping.set)
    serve(Workspace(), stopping)


def _run_job(parent: int, key: int) -> None:
    _when_gone(parent, lambda: os._exit(1))
    from ratcot.worker.execute import execute  # loads torch, which the idle worker does without

    with suppress(Cancelled, RatcotError):
        execute(Workspace(), key)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group; the app stops it in order
    numbers = [int(argument) for argument in sys.argv[1:]]
    if len(numbers) == 1:
        _run_worker(*numbers)
    else:
        _run_job(*numbers)

"""Starts the worker's processes. They are named, never imported, so that the caller stays free of torch."""

import os
import subprocess
import sys
from pathlib import Path
from typing import IO

import ratcot
from ratcot.store.database import Workspace


def start_worker(workspace: Workspace, job: int | None = None, log: IO[bytes] | None = None) -> subprocess.Popen[bytes]:
    """The worker, or with `job` the process for that job. It ends when this process does."""
    arguments = [str(number) for number in (os.getpid(), job) if number is not None]
    environment = os.environ | {"RATCOT_HOME": str(workspace.folder)}
    root = Path(ratcot.__file__).parent.parent
    if (root / "app.py").is_file():  # a checkout runs its own code, installed or not
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(root), os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "ratcot.worker", *arguments],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
    )

"""Starts the worker's processes. They are named, never imported, so that the caller stays free of torch."""

import os
import subprocess
import sys
from pathlib import Path
from typing import IO

from ratcot.store.database import Workspace


def start_worker(workspace: Workspace, *task: object, log: IO[bytes] | None = None) -> subprocess.Popen[bytes]:
    """The worker, or the process for one `task` (see `ratcot.worker.__main__`). It ends when this process does."""
    arguments = map(str, (os.getpid(), *task))
    environment = os.environ | {"RATCOT_HOME": str(workspace.folder)}
    root = Path(__file__).parents[2]
    if (root / "app.py").is_file():  # a checkout runs its own code, installed or not
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(root), os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "ratcot.worker", *arguments],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
    )

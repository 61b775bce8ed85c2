"""Runs a command in a process of its own, and measures it."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Result(NamedTuple):
    output: str
    cpu_seconds: float  # from start to exit, with any child processes
    seconds: float
    peak_gigabytes: float


def run(module: str, *arguments: object) -> Result:
    """The module's `main`."""
    command, began = [sys.executable, "-c", f"from {module} import main; main()", *map(str, arguments)], time.time()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return Result(printed, usage.ru_utime + usage.ru_stime, time.time() - began, peak)

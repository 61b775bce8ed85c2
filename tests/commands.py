"""The real command: as a process, or inside this one, which saves loading the libraries each time."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

import pytest

from ratcot.cli.main import main

# Ctrl+C works as in a terminal, also when the tests run in the background, where it is ignored.
_AS_IN_A_TERMINAL = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
COMMAND = [sys.executable, "-c", f"{_AS_IN_A_TERMINAL}; from ratcot.cli.main import main; main()"]


def ratcot_process(*arguments, **environment):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | environment, check=False)


def ratcot(*arguments, **environment):
    """A fault that would end in a traceback is raised."""
    command, streams = ["ratcot", *map(str, arguments)], [io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(2)]
    with (
        patch.multiple(sys, argv=command, stdin=io.StringIO()),
        patch.dict(os.environ, environment),
        redirect_stdout(streams[0]),
        redirect_stderr(streams[1]),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    for stream in streams:
        stream.flush()
    return subprocess.CompletedProcess(command, ended.value.code or 0, *(s.buffer.getvalue().decode() for s in streams))


def rows_of(*arguments):
    result = ratcot(*arguments)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]

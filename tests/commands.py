"""The real command, as a process."""

import json
import os
import subprocess
import sys

# Ctrl+C works as in a terminal, also when the tests run in the background, where it is ignored.
_AS_IN_A_TERMINAL = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
COMMAND = [sys.executable, "-c", f"{_AS_IN_A_TERMINAL}; from ratcot.cli.main import main; main()"]


def ratcot(*arguments, **environment):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | environment, check=False)


def rows_of(*arguments):
    result = ratcot(*arguments)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]

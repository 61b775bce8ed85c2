"""Where a command's result goes."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ratcot.core.errors import RatcotError


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RatcotError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error


def write_output(chunks: Iterable[bytes], path: Path | None) -> None:
    """To standard output if there is no path."""
    if path is None:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
        return
    with writing_to(path), path.open("wb") as file:
        file.writelines(chunks)

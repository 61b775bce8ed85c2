"""Where a command's result and notices go."""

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


def tell(notices: Iterable[str]) -> None:
    for notice in notices:
        print(notice, file=sys.stderr)


def write_output(chunks: Iterable[bytes], path: Path | None) -> None:
    """To standard output if there is no path."""
    if path is None:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
        return
    with writing_to(path), path.open("wb") as file:
        file.writelines(chunks)

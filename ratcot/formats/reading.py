"""Picks the reader for a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ratcot.core.errors import RatcotError, located
from ratcot.core.settings import require_one_of
from ratcot.formats import archives, decoding, delimited, eraser, native
from ratcot.formats.records import Record

FORMATS = ("csv", "jsonl", "eraser")


def read_records(path: Path, language: str, file_format: str | None = None) -> list[Record]:
    """All records of a file. Its name, or else its first character, tells the format."""
    if file_format is not None:
        require_one_of("format", file_format, FORMATS)
    name = path.name.lower()
    if file_format == "eraser" or (not file_format and (path.is_dir() or name.endswith(archives.SUFFIXES))):
        with _opening(path):
            files = archives.read_files(path)
        records = list(eraser.read(files, path.name, language))
    else:
        text = read_text(path)
        if file_format is None:
            looks_like_json = text.lstrip().startswith(("{", "[")) or ".json" in name
            file_format = "jsonl" if looks_like_json and ".csv" not in name else "csv"
        reader = native.read if file_format == "jsonl" else delimited.read
        records = list(reader(text, path.name, language)) if text.strip() else []
    if not records:
        raise RatcotError(f"{path.name}: it holds no documents. Check that this is the right file.")
    return records


def read_text(path: Path) -> str:
    with _opening(path):
        return decoding.read_text(path)


@contextmanager
def _opening(path: Path) -> Iterator[None]:
    try:
        with located(path.name):
            yield
    except OSError as error:
        raise RatcotError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from error

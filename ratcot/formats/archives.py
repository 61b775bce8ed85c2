"""The files of a tar archive, a ZIP archive or a folder. Nothing is unpacked to disk."""

import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from ratcot.core.errors import RatcotError
from ratcot.formats.decoding import MOST_BYTES, read_limited

SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".zip")


def read_files(path: Path) -> dict[PurePosixPath, bytes]:
    files, room = {}, MOST_BYTES
    try:
        for name, stream in _members(path):
            with stream:
                data = files[PurePosixPath(name)] = read_limited(stream, room)
            room -= len(data)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise RatcotError("it is not a readable tar or ZIP archive. Pack or download it again.") from error
    return files


def _members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            if file.is_file():
                yield file.relative_to(path).as_posix(), file.open("rb")
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    yield entry.filename, zipped.open(entry)
    else:
        with tarfile.open(path) as archive:
            for member in archive:
                if member.isfile() and (stream := archive.extractfile(member)):
                    yield member.name, stream

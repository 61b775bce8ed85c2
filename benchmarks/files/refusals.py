"""Time and memory that it takes to refuse files beyond the limits, against importing a file of two rows.

python -m benchmarks.files.refusals
"""

import gzip
import io
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

import openpyxl

from benchmarks.files.measuring import measured

MEGABYTE = 1 << 20


def repeat(file: IO[bytes] | gzip.GzipFile, start: bytes, piece: bytes, megabytes: int) -> None:
    file.write(start)
    for _ in range(megabytes):
        file.write(piece * (MEGABYTE // len(piece)))


def plain(start: bytes, piece: bytes, megabytes: int) -> Callable[[Path], None]:
    def write(path: Path) -> None:
        with gzip.open(path, "wb", 1) if path.suffix == ".gz" else path.open("wb") as file:
            repeat(file, start, piece, megabytes)

    return write


def zipped(name: str, start: bytes, piece: bytes, megabytes: int, copies: int = 1) -> Callable[[Path], None]:
    def write(path: Path) -> None:
        others = io.BytesIO()
        openpyxl.Workbook().save(others)
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            zipfile.ZipFile(others) as book,
        ):
            for part in set(book.namelist()) - {name} if path.suffix == ".xlsx" else ():
                archive.writestr(part, book.read(part))
            for copy in range(copies):
                with archive.open(name.format(copy), "w") as member:
                    repeat(member, start, piece, megabytes)

    return write


def long_tar_header(path: Path) -> None:
    header = tarfile.TarInfo("name")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 600 * MEGABYTE
    plain(header.tobuf(), b"a", 600)(path)


FILES = {
    "two-rows.csv": plain(b"text,label\nGood.,a\nBad.,b\n", b" ", 0),
    "600-MB.csv.gz": plain(b"text,label\n", b"Good.,a\n", 600),
    "one-long-line.csv": plain(b"text,label\n", b"a", 400),
    "one-open-quote.csv": plain(b'text,label\n"', b"a line\n", 400),
    "only-commas.csv": plain(b"text,label\n", b",", 30),
    "only-line-ends.csv": plain(b"text,label\n", b"\n", 400),
    "one-long-text.json": plain(b'[{"text": "', b"a", 400),
    "many-empty-lists.json": plain(b'[{"text": [', b"[],", 400),
    "nested.json": plain(b"", b"[", 400),
    "one-long-text.txt": plain(b"", b"word ", 400),
    "2.4-GB.zip": zipped("{}.txt", b"", b"a", 400, copies=6),
    "300000-files.zip": zipped("{}.txt", b"a", b"a", 0, copies=300_000),
    "long-header.tar.gz": long_tar_header,
    "one-long-paragraph.docx": zipped("word/document.xml", b"<d><p><t>", b"a", 400),
    "one-long-cell.xlsx": zipped("xl/worksheets/sheet1.xml", b"<worksheet><sheetData><row><c><is><t>", b"a", 900),
}


def main() -> None:
    baseline = None
    for name, write in FILES.items():
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder, name))
            cost = measured(Path(folder, "home"), "import", "study", Path(folder, name))
        assert cost.status == (2 if baseline else 0), cost.output
        baseline = baseline or cost
        figures = (
            f"{cost.cpu_seconds:.1f} s ({cost.cpu_seconds / baseline.cpu_seconds:.1f} times), {cost.megabytes:.0f} MB"
        )
        print(f"{name}: {figures}. {cost.output[:150].strip()}", flush=True)


if __name__ == "__main__":
    main()

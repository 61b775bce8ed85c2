"""From a file's bytes to its text."""

import codecs
import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from ratcot.core.errors import RatcotError, located

MOST_BYTES = 1 << 30  # of one file or archive, unpacked
_GZIP = b"\x1f\x8b"
_MARKS = ((codecs.BOM_UTF8, "utf-8-sig"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))


def read_limited(stream: IO[bytes] | gzip.GzipFile, limit: int) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(1 << 20):
        size += len(chunk)
        if size > limit:
            raise RatcotError("it unpacks to more than 1 GB. Split it into smaller files.")
        chunks.append(chunk)
    return b"".join(chunks)


def read_text(path: Path) -> str:
    """The text of a file, gzipped or not."""
    with path.open("rb") as stream:
        zipped = stream.read(2) == _GZIP
        stream.seek(0)
        try:
            data = read_limited(gzip.GzipFile(fileobj=stream) if zipped else stream, MOST_BYTES)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise RatcotError(f"the gzip data is damaged ({error}). Compress or copy it again.") from error
    return decode(data)


def decode(data: bytes) -> str:
    """UTF-8, or UTF-16 with a byte-order mark, or else Windows-1252."""
    marked = [encoding for mark, encoding in _MARKS if data.startswith(mark)]
    for encoding in marked or ["utf-8", "cp1252"]:
        if encoding == "cp1252" and _mostly_utf8(data):
            break
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text
    raise RatcotError("it is not readable text, or mixes encodings. Save it as UTF-8 CSV or JSON Lines.")


def _mostly_utf8(data: bytes) -> bool:
    """Damaged UTF-8 would also decode as Windows-1252, but with every accent garbled."""
    text = data.decode("utf-8", errors="replace")
    damaged = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", errors="ignore")) - damaged >= damaged


def json_lines(text: str, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object of a JSON Lines text, with its place. NaN, as pandas writes it, is a missing value."""
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), start=1):
        if not line.strip():
            continue
        place = f"{name}, line {number}"
        with located(place):
            if line.lstrip().startswith("["):
                raise RatcotError("it starts a JSON list. Write one object a line, with no brackets around them.")
            try:
                row = json.loads(line, parse_constant=lambda _: None)
                json.dumps(row, ensure_ascii=False, allow_nan=False).encode()
            except UnicodeEncodeError as error:
                raise RatcotError("it has half of a surrogate pair. Mend or remove that character.") from error
            except (ValueError, RecursionError) as error:
                raise RatcotError(f"it is not valid JSON ({error}). Write one JSON object a line.") from error
            if not isinstance(row, dict):
                raise RatcotError("it is not a JSON object. Write one object a line, in braces.")
        yield place, row

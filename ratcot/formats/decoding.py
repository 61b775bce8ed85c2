"""From a file's bytes to its text."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ratcot.core.errors import RatcotError
from ratcot.formats import limits

WINDOWS = "Windows-1252"
_CHUNK = 1 << 20
_MARKS = (  # UTF-32's begins like UTF-16's
    *((codecs.BOM_UTF32_LE, "UTF-32"), (codecs.BOM_UTF32_BE, "UTF-32"), (codecs.BOM_UTF8, "UTF-8")),
    *((codecs.BOM_UTF16_LE, "UTF-16"), (codecs.BOM_UTF16_BE, "UTF-16")),
)
# What French in the old Mac and DOS encodings, or a script that is not Latin, looks like when read as Windows-1252.
_NOT_WINDOWS = re.compile(rb"[a-z][\x82\x87\x88\x8a\x8e][a-z]|[a-z]{2}[\x8a\x8e]|[\x80-\x9f\xa1-\xff]{4}")
# UTF-8's accents, punctuation and emoji. Other sequences arise by chance, as from `é`, a no-break space and `»`.
_SURELY_UTF8 = re.compile(rb"[\xc2\xc3\xc5][\x80-\xbf]|\xe2[\x80-\x82][\x80-\xbf]|\xf0\x9f")
_REMEDY = "Save it as UTF-8, or name its encoding (--encoding)."


def detect_encoding(path: Path, given: str | None = None) -> str:
    """An encoding in which the whole file can be read."""
    with path.open("rb") as stream:
        head = stream.read(_CHUNK)
    encoding = given or next((name for mark, name in _MARKS if head.startswith(mark)), None) or _unmarked_utf16(head)
    if encoding is None and (b"\0" in head[:24].split(b"\n")[0] or head.count(0) * 4 > len(head)):
        raise RatcotError("it is not readable text, nor of a kind that ratcot reads. Save it as CSV, Excel or JSON.")
    line = _first_bad_line(path, encoding or "UTF-8")
    if line is None:
        return encoding or "UTF-8"
    if encoding:
        raise RatcotError(f"it is not readable text in {encoding}, from line {line:,} on. {_REMEDY}")
    sure = sound = damaged = strange = 0
    for chunk in _chunks(path):
        text = chunk.decode("utf-8", errors="replace")
        damaged += text.count("\ufffd")
        sure += len(_SURELY_UTF8.findall(chunk))
        sound += len(text) - len(text.encode("ascii", errors="ignore")) - text.count("\ufffd")
        strange += len(_NOT_WINDOWS.findall(chunk)) + chunk.count(b"\0")
    if sure * 50 >= damaged or sound > 3 * damaged:  # as Windows-1252, its UTF-8 part would be garbled
        raise RatcotError(f"it mixes encodings: line {line:,} is not UTF-8, and other parts are. {_REMEDY}")
    if strange * 20 > damaged or _first_bad_line(path, WINDOWS):
        raise RatcotError(f"it is not readable text in UTF-8, UTF-16 or {WINDOWS} (see line {line:,}). {_REMEDY}")
    return WINDOWS


def open_text(path: Path, encoding: str) -> IO[str]:
    """Line ends stay as they are, and a byte-order mark is passed over."""
    stream = path.open(encoding=encoding, newline="")
    if stream.read(1) != "\ufeff":
        stream.seek(0)
    return stream


def lines(path: Path, encoding: str) -> Iterator[str]:
    with open_text(path, encoding) as stream:
        while line := stream.readline(limits.ROW_CHARACTERS + 1):
            limits.require_row_size(len(line))
            if line != "\x1a":  # how DOS ends a file
                yield line


def read_document(path: Path, encoding: str) -> str:
    with open_text(path, encoding) as stream:
        text = stream.read(limits.DOCUMENT_CHARACTERS + 1)
    limits.require_document_size(len(text))
    return text


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as stream:
        while chunk := stream.read(_CHUNK):
            yield chunk


def _first_bad_line(path: Path, encoding: str) -> int | None:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    try:
        for chunk in _chunks(path):
            decoder.decode(chunk)
            line += max(chunk.count(b"\n"), chunk.count(b"\r"))
            limits.require_row_count(line)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return line + error.object.count(b"\n", 0, error.start)
    except UnicodeError:
        return line
    return None


def _unmarked_utf16(head: bytes) -> str | None:
    """In Latin script, every other byte is zero."""
    even, odd = head[:200:2], head[1:200:2]
    for zeros, others, encoding in ((odd, even, "UTF-16-LE"), (even, odd, "UTF-16-BE")):
        if zeros.count(0) * 3 > len(zeros) * 2 and others.count(0) * 20 <= len(others):
            return encoding
    return None

"""Sentence pairs as word aligners take them: `source ||| target` on each line, with spaces between the words."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from ratcot.formats import limits


class Line(NamedTuple):
    number: int
    source: tuple[str, ...] = ()
    target: tuple[str, ...] = ()
    fault: str | None = None  # with its remedy

    @property
    def is_pair(self) -> bool:
        return bool(self.source and self.target)


def read_lines(file: io.BufferedReader) -> Iterator[Line]:
    """Every line, also a blank or faulty one. It reads once through, so a pipe will do."""
    wide = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding, errors = ("utf-16", "replace") if wide else ("utf-8-sig", "surrogateescape")
    most = limits.DOCUMENT_CHARACTERS
    with io.TextIOWrapper(file, encoding, errors, newline="\n") as text:
        for number in count(1):
            line = text.readline(most + 1)
            if not line:
                return
            if len(line.removesuffix("\n")) <= most:
                yield _parse(number, line)
                continue
            while line and not line.endswith("\n"):
                line = text.readline(most)
            yield Line(number, fault=f"has more than {most:,} characters. Split it into sentences.")


def in_chunks(lines: Iterable[Line], words: int) -> Iterator[list[Line]]:
    """Runs of lines with about that many words."""
    chunk, size = [], 0
    for line in lines:
        chunk.append(line)
        size += 1 + len(line.source) + len(line.target)
        if size >= words:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _parse(number: int, line: str) -> Line:
    if not line.strip():
        return Line(number)
    try:
        line.encode()
    except UnicodeEncodeError:
        return Line(number, fault="is not UTF-8. Save the file as UTF-8.")
    sides = line.split(" ||| " if " ||| " in line else "|||")
    if len(sides) != 2:
        found = "no" if len(sides) == 1 else "more than one"
        return Line(number, fault=f"has {found} |||. Write it as: source ||| target")
    return Line(number, tuple(sides[0].split()), tuple(sides[1].split()))

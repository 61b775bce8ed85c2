"""JSON Lines, and JSON in the shapes that tools write a table in. Lists are read an item at a time."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from ratcot.core.documents import SPLITS
from ratcot.core.errors import RatcotError, located
from ratcot.formats import decoding, limits
from ratcot.formats.columns import names_a_text
from ratcot.formats.records import Refusal, Row

_CHUNK = 1 << 18
_SPACE = re.compile(r"[\s\ufeff\x1a]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_WRAPPER = re.compile(r'\{(?:\s*"[^"\\]*"\s*:\s*(?:"[^"\\]*"|[\w.+-]+)\s*,)*\s*"[^"\\]*"\s*:\s*(?=\[\s*\{)')
_TOO_DEEP = f"its JSON is nested more than the limit of {limits.JSON_DEPTH} levels deep. Flatten it."
# These are legal inside JSON strings, but many readers take them for line ends.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def _finite(literal: str) -> float | None:
    return number if math.isfinite(number := float(literal)) else None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for name, value in pairs:
            if fields[name] != value:
                raise RatcotError(f"it gives {name!r} twice, with different values. Keep one.")
    return fields


# NaN, as pandas writes it, is a missing value.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, parse_float=_finite, object_pairs_hook=_object, strict=False)


def parse(text: str) -> Any:
    """One JSON value."""
    limits.require_bracket_count(text)
    try:
        return _checked(_DECODER.decode(text), text)
    except RecursionError as error:
        raise RatcotError(_TOO_DEEP) from error
    except ValueError as error:
        raise RatcotError(f"it is not valid JSON ({getattr(error, 'msg', error)}). Mend it.") from error


def read(path: Path, encoding: str, name: str) -> Iterator[Row | Refusal]:
    with decoding.open_text(path, encoding) as stream:
        head = stream.read(_CHUNK).lstrip()
    first, *others = re.split(r"\s*[\r\n]\s*", head, maxsplit=2)
    # A first line that is a whole object, or that the next object follows, is not the start of indented JSON.
    by_line = first.startswith("{") and first != "{" and (first.endswith("}") or "".join(others).startswith("{"))
    by_line = (by_line and not first.endswith("[")) or (name.lower().endswith(".jsonl") and first[:1] not in "[{")
    by_line |= name.lower().endswith(".jsonl") and first.startswith("{") and first != "{"
    with located(name):
        rows = _lines(path, encoding, name) if by_line else _items(path, encoding, name)
        start = list(islice(rows, 2))
        if len(start) == 1 and isinstance(start[0], Row) and not head.startswith("["):
            yield from _unwrapped(start[0], name)
        else:
            yield from chain(start, rows)


def line_of(row: dict[str, Any]) -> bytes:
    return (json.dumps(row, ensure_ascii=False).translate(_LINE_ENDS) + "\n").encode()


def write_list(rows: Iterable[dict[str, Any]], file: IO[bytes]) -> None:
    file.write(b"[\n")
    for number, row in enumerate(rows):
        file.write(b"," * (number > 0) + line_of(row))
    file.write(b"]\n")


def _lines(path: Path, encoding: str, name: str) -> Iterator[Row | Refusal]:
    for number, line in enumerate(decoding.lines(path, encoding), start=1):
        if line := line.lstrip("\ufeff").strip().removesuffix(","):
            try:
                yield _row(f"{name}, line {number}", parse(line))
            except RatcotError as error:
                yield Refusal(f"{name}, line {number}", str(error))


def _row(place: str, value: Any) -> Row | Refusal:
    if isinstance(value, dict):
        return Row(place, value)
    if isinstance(value, str):
        return Row(place, {"text": value})
    return Refusal(place, 'it is not a JSON object. Write each document as one, such as {"text": "…"}.')


def _items(path: Path, encoding: str, name: str) -> Iterator[Row | Refusal]:
    with decoding.open_text(path, encoding) as stream:
        scanner = _Scanner(stream)
        wrapped = path.stat().st_size > limits.ROW_CHARACTERS and scanner.enter_wrapper()
        for number, (value, text) in enumerate(scanner.values(wrapped), start=1):
            limits.require_row_count(number)
            try:
                yield _row(f"{name}, item {number}", _checked(value, text))
            except RatcotError as error:
                yield Refusal(f"{name}, item {number}", str(error))


class _Scanner:
    """Holds one item of the text at a time."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream, self._text, self._at, self._line = stream, "", 0, 1

    def enter_wrapper(self) -> bool:
        """Go to the list in `{"data": [...]}`, for a file too large to be read as one value."""
        found = self._peek() and _WRAPPER.match(self._text, self._at)
        if found:
            self._at = found.end()
        return bool(found)

    def values(self, wrapped: bool) -> Iterator[tuple[Any, str]]:
        while sign := self._peek():
            if sign != "[":
                yield self._value()
                continue
            self._at += 1
            while self._peek() != "]":
                yield self._value()
                if self._peek() == ",":
                    self._at += 1
                elif self._peek() != "]":
                    raise self._invalid("a comma or ] is missing", self._at)
            self._at += 1
            if wrapped:
                self._more(_CHUNK)
                if re.search(r"\[\s*\{", self._text) or self._more(1):
                    raise RatcotError("it is large, and holds more than one list. Give each list its own file.")
                return

    def _peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]  # it matches anywhere
            if self._at < len(self._text) or not self._more(_CHUNK):
                return self._text[self._at : self._at + 1]

    def _value(self) -> tuple[Any, str]:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 16
                failure = self._invalid(error.msg, error.pos)
                size = len(self._text) - self._at
                limits.require_row_size(size if cut_short else 0)
                if not (cut_short and self._more(min(max(size, _CHUNK), limits.ROW_CHARACTERS + 1 - size))):
                    raise failure from error
            except RecursionError as error:
                raise RatcotError(_TOO_DEEP) from error
            except ValueError as error:
                raise self._invalid("a number is too long", self._at) from error
            else:
                text, self._at = self._text[self._at : end], end
                return value, text

    def _more(self, size: int) -> bool:
        chunk = self._stream.read(size)
        self._line += self._text.count("\n", 0, self._at)
        self._text, self._at = self._text[self._at :] + chunk, 0
        limits.require_bracket_count(self._text)
        return bool(chunk)

    def _invalid(self, cause: str, position: int) -> RatcotError:
        line = self._line + self._text.count("\n", 0, position)
        return RatcotError(f"it is not valid JSON at line {line:,} ({cause}). Mend it, or export it again.")


def _checked(value: Any, text: str) -> Any:
    if text.count("[") + text.count("{") > limits.JSON_DEPTH:
        level = [value] if isinstance(value, list | dict) else []
        for _ in range(limits.JSON_DEPTH):
            children = chain.from_iterable(item.values() if isinstance(item, dict) else item for item in level)
            level = [child for child in children if isinstance(child, list | dict)]
        if level:
            raise RatcotError(_TOO_DEEP)
    if _SURROGATE.search(text):
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            raise RatcotError("it has half of a surrogate pair. Mend or remove that character.") from error
    return value


def _unwrapped(row: Row, name: str) -> Iterator[Row | Refusal]:
    """The rows of a file that is one object: a table by columns or by ids, lists under keys, or a single row."""
    fields = row.fields
    lists = {key: value for key, value in fields.items() if isinstance(value, list)}
    of_objects = {key: value for key, value in lists.items() if value and isinstance(value[0], dict)}
    all_objects = bool(fields) and all(isinstance(value, dict) for value in fields.values())
    has_text = any(map(names_a_text, fields))
    items: Iterable[Any]
    if has_text and all_objects:  # pandas' default
        keys = dict.fromkeys(chain.from_iterable(fields.values()))
        items = ({column: cells.get(key) for column, cells in fields.items()} for key in keys)
    elif has_text and "sentences" not in fields and lists == fields and len(set(map(len, lists.values()))) == 1:
        items = [dict(zip(lists, cells, strict=True)) for cells in zip(*lists.values(), strict=True)]
        items = next(iter(of_objects.values())) if len(fields) == len(of_objects) == 1 else items
    elif has_text or isinstance(fields.get("data"), dict) or "annotations" in fields:
        yield row
        return
    elif {"columns", "data"} <= lists.keys() and all(isinstance(cells, list) for cells in lists["data"]):
        items = (dict(zip(map(str, lists["columns"]), cells, strict=False)) for cells in lists["data"])
    elif of_objects and of_objects.keys() <= {*SPLITS, "dev", "validation"}:
        items = ({"split": key} | it if isinstance(it, dict) else it for key in of_objects for it in of_objects[key])
    elif len(of_objects) > 1:
        raise RatcotError(f"it holds several lists ({', '.join(of_objects)}). Give each its own file.")
    elif of_objects:
        items = next(iter(of_objects.values()))
    elif all_objects:
        items = ({"id": key} | value for key, value in fields.items())
    else:
        yield row
        return
    for number, item in enumerate(items, start=1):
        yield _row(f"{name}, item {number}", item)

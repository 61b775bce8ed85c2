"""CSV: a header, then one document a row. Columns carry the native format's field names."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from ratcot.core.errors import RatcotError, located
from ratcot.core.text import split_sentences
from ratcot.formats import native
from ratcot.formats.cells import Grid, as_text, guard_formula
from ratcot.formats.decoding import MOST_BYTES
from ratcot.formats.records import Record

_OTHER_NAMES = {
    "text": ("review", "document", "content", "body"),
    "id": ("doc_id", "document_id"),
    "label": ("class", "sentiment"),
}
_JSON_COLUMNS = {
    *("sentences", "sentence_spans", "tokenized", "annotations", "translation_flags"),
    *("rationale_spans", "rationale_sentences"),
}


def read(text: str, name: str, language: str) -> Iterator[Record]:
    csv.field_size_limit(MOST_BYTES)
    with located(name):
        separator, columns = _header(text)
    rows = _rows(text, separator, name)
    next(rows)
    for place, cells in rows:
        with located(place):
            if any(cell.strip() for cell in cells[len(columns) :]):
                raise RatcotError(
                    f"it has {len(cells)} cells under {len(columns)} columns. "
                    f"Put quotes around any text that holds {separator!r}."
                )
            row = {
                column: _value(column, cell)
                for column, cell in zip(columns, cells, strict=False)
                if cell.strip() or column == "text"
            }
        yield native.parse_row(row, place, language)


def _rows(text: str, separator: str, name: str) -> Iterator[tuple[str, list[str]]]:
    """The rows that are not blank, numbered as a spreadsheet shows them."""
    number = 0
    try:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
        for number, cells in enumerate(reader, start=1):
            if any(cell.strip() for cell in cells):
                yield f"{name}, row {number}", cells
    except csv.Error as error:
        raise RatcotError(
            f"{name}, row {number + 1}: its quotes do not pair up ({error}). "
            'Put quotes around the whole cell, and write a quote inside it as "".'
        ) from error


def _header(text: str) -> tuple[str, list[str]]:
    """The separator under which the first row names a text column, and that row's names."""
    for separator in ",;\t":
        try:
            _, cells = next(_rows(text, separator, ""), ("", []))
        except RatcotError:
            continue
        columns = _column_names(cells)
        if {"text", "sentences"} & set(columns) or {"id", "translation"} == set(columns):
            if repeated := [column for column in columns if columns.count(column) > 1]:
                raise RatcotError(f"two columns are named {repeated[0]!r}. Rename one.")
            return separator, columns
    first = text.strip().partition("\n")[0].strip()[:80]
    raise RatcotError(
        f"no column is named 'text' (the first row is {first!r}). Start the file with a header that names one."
    )


def _column_names(cells: list[str]) -> list[str]:
    keys = ["_".join(cell.lower().split()) for cell in cells]
    for field, others in _OTHER_NAMES.items():
        candidates = [key for key in keys if key in others]
        if field not in keys and len(candidates) == 1:
            keys[keys.index(candidates[0])] = field
    return [
        key if key in native.FIELDS else cell.strip() or f"column {number}"
        for number, (key, cell) in enumerate(zip(keys, cells, strict=True), start=1)
    ]


def _value(column: str, cell: str) -> Any:
    if column == "translation":
        with suppress(ValueError, RecursionError):
            if isinstance(sentences := json.loads(cell), list):
                return sentences
        return [cell[start:end] for start, end in split_sentences(cell, "fr")]
    if column == "rationale_sentences" and re.fullmatch(r"[0-9]{1,9}([,; ]+[0-9]{1,9})*", cell.strip()):
        return [int(index) for index in re.findall("[0-9]+", cell)]
    if column not in _JSON_COLUMNS:
        return cell
    try:
        return json.loads(cell)
    except (ValueError, RecursionError) as error:
        raise RatcotError(f"{column!r} holds {cell[:40]!r}. Write it as JSON, such as [0, 2].") from error


def write(grid: Grid, file: IO[bytes]) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(file))
    if grid.columns:
        writer.writerow(map(guard_formula, grid.columns))
    for row in grid.rows():
        writer.writerow(guard_formula(value) if isinstance(value, str) else as_text(value) for value in row)

"""Amazon Mechanical Turk's batch results: one assignment a row, with `Input.*` and `Answer.*` columns."""

import re
from collections.abc import Iterator
from typing import Any

from ratcot.core.errors import RatcotError
from ratcot.formats import columns, json_rows, tables
from ratcot.formats.cells import as_text, column_key
from ratcot.formats.context import Reading
from ratcot.formats.records import Record, Refusal, Row, Table, is_blank

_INPUT, _ANSWER = "input.", "answer."
_LABELS = {"label", "sentiment", "category", "class", "choice", "answer", "polarity"}
_OTHERS = {
    "rationale": {"rationale", "quote", "evidence", "highlight", "highlights", "entities", "spans"},
    "comment": {"comment", "comments", "feedback"},
}


def fits(table: Table) -> bool:
    keys = [_key(column) for column in table.columns]
    return "workerid" in keys and any(key.startswith(_ANSWER) for key in keys)


def read(table: Table, reading: Reading) -> tables.Results:
    reading.found[-1].layout = "MTurk batch results"
    own = {_key(column): column for column in table.columns}
    if "workerid" not in own:
        raise RatcotError(f"{table.name}: it has no 'WorkerId' column. Give the batch's results as MTurk wrote them.")
    inputs = {column: column[len(_INPUT) :] for key, column in own.items() if key.startswith(_INPUT)}
    sample = [_gathered(fields, strict=False) for fields in table.sample]
    answers = list(dict.fromkeys(c for fields in sample for c in fields if column_key(c).startswith(_ANSWER)))
    shown = [column for column in table.columns if not column_key(column).startswith(_ANSWER)] + answers
    table = Table(table.name, shown, sample, table.rows, table.typed)

    preset = {role: own.get(key) for role, key in (("time", "submittime"), ("seconds", "worktimeinseconds"))}
    preset |= {role: _named(answers, names) for role, names in _OTHERS.items()}
    rest = [column for column in answers if column not in preset.values()]
    preset |= {"worker": own["workerid"], "worker_label": rest[0] if len(rest) == 1 else _named(rest, _LABELS)}
    roles = columns.guess(table, reading, {role: column for role, column in preset.items() if column}, inputs)
    if roles.get("label") in answers:
        roles["worker_label"] = roles.pop("label")
    if "worker_label" not in roles:
        columns.announce(table, roles, reading)
        raise RatcotError(
            f"{table.name}: any of {', '.join(map(repr, rest)):.300} could be the worker's label. "
            "Choose one (--column worker_label=NAME)."
        )
    for column in set(answers) - set(roles.values()):
        reading.notices.say(f"The column {column!r:.60} is not kept.")
    reader = tables.RowReader(table, reading, roles, kept=inputs, unit="utf-16")  # its forms count as browsers do

    def records(row: Row) -> Iterator[Record | Refusal]:
        status, reason = (row.fields.get(own.get(key, key)) for key in ("assignmentstatus", "reject"))
        if as_text(status).strip().lower() == "rejected" or not is_blank(reason):
            reading.notices.count("Rejected assignments, left out", row.place)
            answerless = {column: value for column, value in row.fields.items() if column in inputs}
            return reader.records(Row(row.place, answerless))
        return reader.records(Row(row.place, _gathered(row.fields, strict=True)))

    return tables.each(table.rows, records)


def _key(column: str) -> str:
    return column_key(column).replace("_", "")


def _named(answers: list[str], names: set[str]) -> str | None:
    matches = [column for column in answers if names & set(re.split(r"[._]", column_key(column))[1:])]
    return matches[0] if len(matches) == 1 else None


def _gathered(fields: dict[str, Any], strict: bool) -> dict[str, Any]:
    """One column for each question. A form may give all as JSON, and a choice as a true or false for each option."""
    flat: dict[str, Any] = {}
    for column, value in fields.items():
        if _key(column) != "answer.taskanswers":
            flat[column] = value
            continue
        try:
            forms = json_rows.parse(value) if isinstance(value, str) else value
        except RatcotError:
            if strict:
                raise
            continue
        for form in forms if isinstance(forms, list) else [forms]:
            flat |= _flattened("Answer", form)
    gathered: dict[str, Any] = {}
    choices: dict[str, list[str]] = {}
    for column, value in flat.items():
        prefix, *path = column.split(".")
        ticked = as_text(value).strip().lower()
        if (
            column_key(f"{prefix}.") == _ANSWER
            and len(path) > 1
            and path[-1] != "label"
            and ticked in ("true", "false")
        ):
            question, option = ("choice", ".".join(path[:-1])) if path[-1] == "on" else (path[0], ".".join(path[1:]))
            choices.setdefault(f"{prefix}.{question}", []).extend([option] * (ticked == "true"))
        else:
            gathered[column] = value
    return gathered | choices


def _flattened(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {name: value}
    return {column: cell for key, inner in value.items() for column, cell in _flattened(f"{name}.{key}", inner).items()}

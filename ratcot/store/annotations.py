"""Annotators and their annotations. An edit is a new row, and the newest counts."""

import time
from collections.abc import Iterator
from typing import Any

from ratcot.core.documents import Annotation
from ratcot.core.errors import RatcotError
from ratcot.core.study import AnnotatorSummary, Study
from ratcot.store import documents
from ratcot.store.columns import to_json, to_tuple
from ratcot.store.database import Workspace

_CURRENT = """
    SELECT d.id, w.name, a.label, a.rationale_sentences, w.simulated
    FROM documents AS d
    CROSS JOIN current_annotations AS a ON a.document = d.key
    JOIN annotators AS w ON w.key = a.annotator
    WHERE d.study = ?"""


def annotator_key(workspace: Workspace, study: Study, name: str, *, simulated: bool = False) -> int:
    """The annotator of that name, added if new. Call it while writing."""
    sql = "SELECT key, simulated FROM annotators WHERE study = ? AND name = ?"
    row = workspace.execute(sql, study.key, name).fetchone()
    if row is None:
        return workspace.insert("annotators", study=study.key, name=name, simulated=simulated)
    if bool(row[1]) != simulated:
        kind = "simulated" if row[1] else "real"
        raise RatcotError(f"{name!r} is the name of a {kind} annotator in this study. Choose another name.")
    return row[0]


def add(workspace: Workspace, study: Study, annotation: Annotation, submission_id: str | None = None) -> None:
    """Call it while writing."""
    document = documents.key_of(workspace, study, annotation.document)
    annotator = annotator_key(workspace, study, annotation.worker, simulated=annotation.simulated)
    is_edit = workspace.value("SELECT 1 FROM annotations WHERE document = ? AND annotator = ?", document, annotator)
    workspace.insert(
        "annotations",
        document=document,
        annotator=annotator,
        label=annotation.label,
        rationale_sentences=to_json(annotation.rationale_sentences),
        submission_id=submission_id,
        created=time.time(),
    )
    if not is_edit and not annotation.simulated:  # simulated annotations take no one's place
        workspace.execute("UPDATE documents SET answers = answers + 1 WHERE key = ?", document)
    workspace.execute("DELETE FROM leases WHERE annotator = ? AND document = ?", annotator, document)


def was_submitted(workspace: Workspace, annotator: int, submission_id: str) -> bool:
    sql = "SELECT 1 FROM annotations WHERE annotator = ? AND submission_id = ?"
    return workspace.value(sql, annotator, submission_id) is not None


def count_by(workspace: Workspace, annotator: int) -> int:
    return workspace.value("SELECT count(DISTINCT document) FROM annotations WHERE annotator = ?", annotator)


def current(workspace: Workspace, study: Study) -> Iterator[Annotation]:
    return map(_annotation, workspace.rows(f"{_CURRENT} ORDER BY d.key, a.key", study.key))


def of_document(workspace: Workspace, study: Study, document: str) -> list[Annotation]:
    rows = workspace.rows(f"{_CURRENT} AND d.id = ? ORDER BY a.key", study.key, document)
    return [_annotation(row) for row in rows]


def last_key(workspace: Workspace) -> int:
    return workspace.value("SELECT coalesce(max(key), 0) FROM annotations")


def annotators(workspace: Workspace, study: Study) -> list[AnnotatorSummary]:
    rows = workspace.execute(
        """SELECT name, (SELECT count(DISTINCT document) FROM annotations WHERE annotator = w.key),
                  simulated, EXISTS (SELECT 1 FROM tokens WHERE annotator = w.key)
           FROM annotators AS w WHERE study = ? ORDER BY simulated, name""",
        study.key,
    )
    return [AnnotatorSummary(name, count, bool(fake), bool(invited)) for name, count, fake, invited in rows]


def _annotation(row: dict[str, Any]) -> Annotation:
    marks = to_tuple(row["rationale_sentences"])
    return Annotation(row["id"], row["name"], row["label"], marks, bool(row["simulated"]))

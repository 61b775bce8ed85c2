"""Ways through a study's documents and annotators that only the Documents page and the exports need."""

import sqlite3
from collections.abc import Iterator

from ratcot.core.documents import Annotation, Document
from ratcot.core.study import Study
from ratcot.store import annotations, documents, studies
from ratcot.store.database import Workspace

_MATCHING = """
    FROM documents AS d WHERE study = ?1 AND (?2 IS NULL OR label = ?2) AND (?3 = '' OR instr(folded(id), ?3)
        OR EXISTS (SELECT 1 FROM views WHERE document = d.key AND is_translation = 0 AND instr(folded(text), ?3)))"""


def count_matching(workspace: Workspace, study: Study, words: str, label: str | None) -> int:
    if not words.strip():
        by_gold = studies.gold_counts(workspace, study)
        return sum(by_gold.values()) if label is None else by_gold.get(label, 0)
    return _search(workspace, f"SELECT count(*) {_MATCHING}", study, words, label).fetchone()[0]


def matching_ids(
    workspace: Workspace, study: Study, words: str, label: str | None, offset: int = 0, limit: int = -1
) -> list[str]:
    """The documents that have that gold label, and those words in their id or text in any letter case."""
    sql = f"SELECT id {_MATCHING} ORDER BY key LIMIT ?4 OFFSET ?5"
    return [identifier for (identifier,) in _search(workspace, sql, study, words, label, limit, offset)]


def annotators_in_order(workspace: Workspace, study: Study) -> list[tuple[str, bool]]:
    """Each name, and whether it is simulated, in the order in which they came to the study."""
    return workspace.execute(
        "SELECT name, simulated FROM annotators WHERE study = ? ORDER BY key", study.key
    ).fetchall()


def answers_by_annotator(workspace: Workspace, study: Study) -> Iterator[tuple[Document, Annotation]]:
    rows = workspace.execute(
        """SELECT d.id, w.key FROM annotators AS w
           CROSS JOIN current_annotations AS a ON a.annotator = w.key JOIN documents AS d ON d.key = a.document
           WHERE w.study = ? ORDER BY w.key, d.key""",
        study.key,
    )
    for identifier, annotator in rows:
        document = documents.find(workspace, study, identifier)
        annotation = annotations.of_annotator(workspace, study, identifier, annotator)
        assert document is not None and annotation is not None
        yield document, annotation


def _search(workspace: Workspace, sql: str, study: Study, words: str, label: str | None, *more: int) -> sqlite3.Cursor:
    workspace.db.conn.create_function("folded", 1, str.casefold, deterministic=True)
    return workspace.execute(sql, study.key, label, words.strip().casefold(), *more)

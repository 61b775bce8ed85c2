"""Which documents a researcher has settled, and the gold of many documents at once."""

from typing import Any

from ratcot.core.documents import Document
from ratcot.core.study import Study
from ratcot.store import documents
from ratcot.store.columns import to_tuple
from ratcot.store.database import Workspace

_GOLD = "label, rationale_spans, rationale_sentences"


def set_gold(workspace: Workspace, study: Study, document: Document) -> None:
    workspace.update("documents", documents.key_of(workspace, study, document.id), **documents.gold_columns(document))


def add(workspace: Workspace, study: Study, document: str) -> None:
    """Keep the gold that it has now, unless it was settled before."""
    sql = f"INSERT OR IGNORE INTO settlements SELECT key, study, {_GOLD} FROM documents WHERE study = ? AND id = ?"
    workspace.execute(sql, study.key, document)


def remove(workspace: Workspace, study: Study, document: str) -> dict[str, Any] | None:
    """The fields of its gold from before, or None if it was not settled."""
    sql = f"DELETE FROM settlements WHERE document = ? RETURNING {_GOLD}"
    for label, spans, sentences in workspace.execute(sql, documents.key_of(workspace, study, document)).fetchall():
        return {"label": label, "rationale_spans": to_tuple(spans), "rationale_sentences": to_tuple(sentences)}
    return None


def settled(workspace: Workspace, study: Study) -> dict[int, str]:
    """Their ids, by key."""
    sql = "SELECT key, id FROM settlements AS s CROSS JOIN documents ON key = document WHERE s.study = ?"
    return dict(workspace.execute(sql, study.key))


def gold_labels(workspace: Workspace, study: Study) -> dict[int, str]:
    """By the document's key."""
    return dict(workspace.execute("SELECT key, label FROM documents WHERE study = ? AND label IS NOT NULL", study.key))


def with_gold_rationale(workspace: Workspace, study: Study) -> list[int]:
    """The documents' keys, rising."""
    sql = """SELECT key FROM documents
             WHERE study = ? AND coalesce(rationale_spans, rationale_sentences, '[]') != '[]' ORDER BY key"""
    return [row[0] for row in workspace.execute(sql, study.key)]

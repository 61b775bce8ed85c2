"""Studies."""

import json
import time
from collections.abc import Sequence
from typing import Any

from ratcot.core.rules import Rules
from ratcot.core.study import Study, StudyCounts
from ratcot.store.database import Workspace


def add(workspace: Workspace, name: str, languages: tuple[str, str], labels: Sequence[str]) -> None:
    workspace.insert(
        "studies",
        name=name,
        language=languages[0],
        target_language=languages[1],
        labels=json.dumps(list(labels)),
        created=time.time(),
    )


def find(workspace: Workspace, name: str) -> Study | None:
    return next(map(_study, workspace.rows("SELECT * FROM studies WHERE name = ?", name)), None)


def newest_first(workspace: Workspace) -> list[Study]:
    return [_study(row) for row in workspace.rows("SELECT * FROM studies ORDER BY key DESC")]


def configure(workspace: Workspace, study: Study) -> None:
    workspace.update(
        "studies",
        study.key,
        guidelines=study.guidelines,
        rules=json.dumps(vars(study.rules)),
        is_demo=study.is_demo,
    )


def note_change(workspace: Workspace, study: Study) -> None:
    """Say that the annotations that count are no longer the same."""
    workspace.execute("UPDATE studies SET changes = changes + 1 WHERE key = ?", study.key)


def document_count(workspace: Workspace, study: Study) -> int:
    return workspace.value("SELECT count(*) FROM documents WHERE study = ?", study.key)


def untranslated_count(workspace: Workspace, study: Study) -> int:
    sql = """SELECT count(*) FROM documents AS d
             WHERE study = ? AND NOT EXISTS (SELECT 1 FROM views WHERE document = d.key AND is_translation = 1)"""
    return workspace.value(sql, study.key)


def counts(workspace: Workspace, study: Study) -> StudyCounts:
    documents = workspace.execute(
        """SELECT count(*), count(label),
                  count(*) FILTER (WHERE EXISTS (SELECT 1 FROM views WHERE document = d.key AND is_translation = 1))
           FROM documents AS d WHERE study = ?""",
        study.key,
    ).fetchone()
    annotations = workspace.execute(
        """SELECT count(*), count(*) FILTER (WHERE simulated)
           FROM annotators AS w JOIN current_annotations ON annotator = w.key WHERE study = ?""",
        study.key,
    ).fetchone()
    return StudyCounts(*documents, *annotations)


def _study(row: dict[str, Any]) -> Study:
    return Study(
        key=row["key"],
        name=row["name"],
        language=row["language"],
        target_language=row["target_language"],
        labels=tuple(json.loads(row["labels"])),
        guidelines=row["guidelines"],
        rules=Rules(**json.loads(row["rules"])),
        is_demo=bool(row["is_demo"]),
    )

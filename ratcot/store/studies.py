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
    return sum(gold_counts(workspace, study).values())


def gold_counts(workspace: Workspace, study: Study) -> dict[str | None, int]:
    """The documents by their gold label."""
    sql = "SELECT nullif(label, ''), documents FROM document_tallies WHERE study = ?"
    return dict(workspace.execute(sql, study.key))


def untranslated_count(workspace: Workspace, study: Study) -> int:
    with workspace.reading():
        return document_count(workspace, study) - _translated(workspace, study)


def counts(workspace: Workspace, study: Study) -> StudyCounts:
    by_gold = gold_counts(workspace, study)
    annotations = workspace.execute(
        """SELECT coalesce(sum(annotations), 0), coalesce(sum(annotations * simulated), 0)
           FROM annotators WHERE study = ?""",
        study.key,
    ).fetchone()
    documents = sum(by_gold.values())
    return StudyCounts(documents, documents - by_gold.get(None, 0), _translated(workspace, study), *annotations)


def _translated(workspace: Workspace, study: Study) -> int:
    return workspace.value("SELECT translated FROM studies WHERE key = ?", study.key) or 0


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

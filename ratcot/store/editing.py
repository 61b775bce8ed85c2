"""Changes that reach across a study's tables: deleting, and replacing a label. Call them while writing."""

import json
import shutil
from collections.abc import Sequence

from ratcot.core.study import Study
from ratcot.store import evaluations, runs, studies
from ratcot.store.database import Workspace

_OF_STUDY = "document IN (SELECT key FROM documents WHERE study = ?3)"


def label_counts(workspace: Workspace, study: Study) -> dict[str, tuple[int, int]]:
    """For each label, the documents that have it as gold and the annotations that give it."""
    gold = studies.gold_counts(workspace, study)
    sql = """SELECT label, sum(answers) FROM annotators AS w JOIN answer_tallies ON annotator = w.key
             WHERE study = ? GROUP BY label"""
    votes = dict(workspace.execute(sql, study.key))
    return {label: (gold.get(label, 0), votes.get(label, 0)) for label in study.labels}


def annotation_count(workspace: Workspace, documents: Sequence[int]) -> int:
    sql = "SELECT count(*) FROM current_annotations WHERE document IN (SELECT value FROM json_each(?))"
    return workspace.value(sql, json.dumps(documents))


def set_target_language(workspace: Workspace, study: Study, language: str) -> None:
    workspace.update("studies", study.key, target_language=language)


def delete_documents(workspace: Workspace, documents: Sequence[int]) -> None:
    workspace.execute("DELETE FROM documents WHERE key IN (SELECT value FROM json_each(?))", json.dumps(documents))


def delete_study(workspace: Workspace, study: Study) -> None:
    workspace.execute("DELETE FROM studies WHERE key = ?", study.key)


def delete_files(workspace: Workspace, run_keys: Sequence[int], jobs: Sequence[int]) -> None:
    """Call it once the deletion has been committed."""
    for run in run_keys:
        shutil.rmtree(workspace.run_folder(run), ignore_errors=True)
    for job in jobs:
        for suffix in ("log", "lock", "working"):
            workspace.job_file(job, suffix).unlink(missing_ok=True)


def delete_consensus(workspace: Workspace, study: Study) -> int:
    return workspace.execute("DELETE FROM inferences WHERE study = ?", study.key).rowcount


def replace_label(workspace: Workspace, study: Study, old: str, new: str) -> None:
    """`study` has its labels and rules as they are to be. Where `new` has a probability too, the two are added."""

    def moved(column: str) -> str:
        given, result = json.loads(column), dict.fromkeys(study.labels, 0.0)
        for label, probability in given.items():
            result[new if label == old else label] += probability
        return json.dumps(result)

    workspace.db.conn.create_function("moved", 1, moved, deterministic=True)
    workspace.update("studies", study.key, labels=json.dumps(study.labels))
    studies.configure(workspace, study)
    workspace.execute("UPDATE documents SET label = ?2 WHERE label = ?1 AND study = ?3", old, new, study.key)
    for table in workspace.db.tables:  # whatever table says something of a document, so that a new one is not missed
        for column in {"label", "pseudo_label"} & table.columns_dict.keys() if "document" in table.columns_dict else ():
            sql = f"UPDATE {table.name} SET {column} = ?2 WHERE {column} = ?1 AND {_OF_STUDY}"
            workspace.execute(sql, old, new, study.key)
    for name in ("inferred_documents", "predictions"):
        workspace.execute(
            f"UPDATE {name} SET probabilities = moved(probabilities) WHERE {_OF_STUDY}", old, new, study.key
        )
    for run in runs.newest_first(workspace, study):
        outputs = [new if label == old else label for label in run.settings["labels"]]
        workspace.update("runs", run.key, settings=json.dumps(run.settings | {"labels": outputs}))
        evaluations.forget(workspace, run.key)


def note_on_runs(workspace: Workspace, study: Study, message: str) -> int:
    sql = """UPDATE jobs SET notices = json_insert(notices, '$[#]', ?)
             WHERE study = ? AND key IN (SELECT job FROM runs)"""
    return workspace.execute(sql, message, study.key).rowcount

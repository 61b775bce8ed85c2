"""Stored consensus: the newest of each method."""

import json
import time
from collections.abc import Iterator
from typing import Any

from ratcot.core.consensus import Consensus, DocumentConsensus, Inference, Reliability, WorkerConsensus
from ratcot.core.study import Study
from ratcot.store import documents
from ratcot.store.columns import FLOATS, pack, unpack
from ratcot.store.database import Workspace

_DOCUMENTS = "SELECT d.id, i.* FROM inferred_documents AS i JOIN documents AS d ON d.key = i.document"


def save(workspace: Workspace, study: Study, consensus: Consensus, encoder: str | None, last_annotation: int) -> None:
    with workspace.writing():
        workspace.execute("DELETE FROM inferences WHERE study = ? AND method = ?", study.key, consensus.method)
        key = workspace.insert(
            "inferences",
            study=study.key,
            method=consensus.method,
            encoder=encoder,
            trace=json.dumps(consensus.trace),
            converged=consensus.converged,
            last_annotation=last_annotation,
            created=time.time(),
        )
        for identifier, document in consensus.documents.items():
            workspace.insert(
                "inferred_documents",
                inference=key,
                document=documents.key_of(workspace, study, identifier),
                confidence=document.confidence,
                annotations=document.annotations,
                probabilities=json.dumps(document.probabilities),
                sentence_scores=pack(document.sentence_scores, FLOATS),
            )
        annotators = dict(workspace.execute("SELECT name, key FROM annotators WHERE study = ?", study.key))
        for name, worker in consensus.workers.items():
            workspace.insert(
                "inferred_annotators",
                inference=key,
                annotator=annotators[name],
                annotations=worker.annotations,
                right_count=worker.reliability.right,
                wrong_count=worker.reliability.wrong,
                sensitivity=worker.sensitivity,
                specificity=worker.specificity,
            )


def newest(workspace: Workspace, study: Study) -> Inference | None:
    row = workspace.execute(
        """SELECT key, method, encoder, json_array_length(trace), converged,
                  (SELECT count(*) FROM annotations AS a CROSS JOIN annotators AS w ON w.key = a.annotator
                   WHERE a.key > i.last_annotation AND w.study = i.study)
           FROM inferences AS i WHERE study = ? ORDER BY key DESC LIMIT 1""",
        study.key,
    ).fetchone()
    return None if row is None else Inference(row[0], row[1], row[2], row[3], bool(row[4]), row[5])


def in_order(workspace: Workspace, inference: Inference) -> Iterator[tuple[str, DocumentConsensus]]:
    return map(_document, workspace.rows(f"{_DOCUMENTS} WHERE inference = ? ORDER BY document", inference.key))


def most_doubtful(workspace: Workspace, inference: Inference, limit: int) -> dict[str, DocumentConsensus]:
    """The annotated documents before the others."""
    sql = f"{_DOCUMENTS} WHERE inference = ? ORDER BY annotations = 0, confidence, document LIMIT ?"
    return dict(map(_document, workspace.rows(sql, inference.key, limit)))


def of_document(workspace: Workspace, study: Study, document: str) -> DocumentConsensus | None:
    """From the study's newest consensus."""
    rows = workspace.rows(
        f"""{_DOCUMENTS} WHERE d.study = ?1 AND d.id = ?2
            AND inference = (SELECT max(key) FROM inferences WHERE study = ?1)""",
        study.key,
        document,
    )
    return next((_document(row)[1] for row in rows), None)


def workers(workspace: Workspace, inference: Inference) -> dict[str, WorkerConsensus]:
    rows = workspace.execute(
        """SELECT name, annotations, right_count, wrong_count, sensitivity, specificity
           FROM inferred_annotators JOIN annotators ON key = annotator WHERE inference = ? ORDER BY name""",
        inference.key,
    )
    return {
        name: WorkerConsensus(count, Reliability(right, wrong), sensitivity, specificity)
        for name, count, right, wrong, sensitivity, specificity in rows
    }


def _document(row: dict[str, Any]) -> tuple[str, DocumentConsensus]:
    scores = unpack(row["sentence_scores"], FLOATS)
    return row["id"], DocumentConsensus(json.loads(row["probabilities"]), scores, row["annotations"])

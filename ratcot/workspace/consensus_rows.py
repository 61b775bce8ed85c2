"""The consensus and the annotators, as rows to export."""

from collections.abc import Iterator
from typing import Any

from ratcot.core.arrays import listed
from ratcot.core.errors import RatcotError
from ratcot.core.study import Study
from ratcot.crowd.reliability import WORKER_FIELDS, worker_fields
from ratcot.store import annotators, consensus, settlements
from ratcot.store.database import Workspace

NO_CONSENSUS = "There is no consensus yet. Infer one on the Crowd page, or with `ratcot infer`."


def consensus_rows(workspace: Workspace, study: Study) -> Iterator[dict[str, Any]]:
    inference = consensus.newest(workspace, study)
    if inference is None:
        raise RatcotError(NO_CONSENSUS)
    settled = set(settlements.settled(workspace, study).values())
    for identifier, document in consensus.in_order(workspace, study, inference):
        yield {
            "id": identifier,
            "label": document.label,
            "probabilities": document.probabilities,
            "sentence_scores": listed(document.sentence_scores),
            "annotations": document.annotations,
            "method": inference.method,
            "anchored": document.anchored,
            "settled": identifier in settled,
        }


def worker_rows(workspace: Workspace, study: Study) -> Iterator[dict[str, Any]]:
    with workspace.reading():
        inference = consensus.newest(workspace, study)
        inferred = worker_fields(consensus.workers(workspace, inference) if inference else {}, len(study.labels))
    for annotator in annotators.by_name(workspace, study):
        yield {
            "worker": annotator.name,
            "annotations": annotator.annotations,
            **inferred.get(annotator.name, dict.fromkeys(WORKER_FIELDS)),
            "simulated": annotator.simulated,
            "excluded": annotator.excluded,
        }

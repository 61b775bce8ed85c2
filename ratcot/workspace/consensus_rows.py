"""The consensus and the annotators, as rows to export."""

from collections.abc import Iterator
from typing import Any

from ratcot.core.arrays import listed
from ratcot.core.consensus import Inference
from ratcot.core.errors import RatcotError
from ratcot.core.study import Study
from ratcot.store import annotations, consensus
from ratcot.store.database import Workspace


def consensus_rows(workspace: Workspace, study: Study) -> Iterator[dict[str, Any]]:
    inference = _newest_inference(workspace, study)
    for identifier, document in consensus.in_order(workspace, inference):
        yield {
            "id": identifier,
            "label": document.label,
            "probabilities": document.probabilities,
            "sentence_scores": listed(document.sentence_scores),
            "annotations": document.annotations,
            "method": inference.method,
        }


def worker_rows(workspace: Workspace, study: Study) -> Iterator[dict[str, Any]]:
    inference = consensus.newest(workspace, study)
    inferred = consensus.workers(workspace, inference) if inference else {}
    for annotator in annotations.annotators(workspace, study):
        worker = inferred.get(annotator.name)
        yield {
            "worker": annotator.name,
            "annotations": annotator.annotations,
            "reliability": worker and worker.reliability.mean,
            "sensitivity": worker and worker.sensitivity,
            "specificity": worker and worker.specificity,
            "simulated": annotator.simulated,
        }


def _newest_inference(workspace: Workspace, study: Study) -> Inference:
    inference = consensus.newest(workspace, study)
    if inference is None:
        raise RatcotError("There is no consensus yet. Infer one on the Crowd page, or with `ratcot infer`.")
    return inference

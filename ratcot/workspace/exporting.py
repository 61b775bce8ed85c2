"""Everything in a study, as rows. docs/formats.md lists their fields."""

import json
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ratcot.core.arrays import Floats
from ratcot.core.consensus import Inference
from ratcot.core.errors import RatcotError
from ratcot.core.runs import Run
from ratcot.core.settings import require_one_of
from ratcot.core.study import Study
from ratcot.formats import native
from ratcot.store import annotations, consensus, documents, runs
from ratcot.store.database import Workspace
from ratcot.workspace.results import run_view

Rows = Iterator[dict[str, Any]]


def export_lines(workspace: Workspace, study: Study, what: str) -> Iterator[bytes]:
    """JSON Lines in UTF-8. If there is nothing of that kind yet, the first line raises."""
    require_one_of("export", what, EXPORTS)
    for row in EXPORTS[what](workspace, study):
        # These three are legal inside JSON strings, but many readers take them for line ends.
        line = json.dumps(row, ensure_ascii=False).translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)})
        yield f"{line}\n".encode()


def export_bytes(workspace: Workspace, study: Study, what: str) -> bytes:
    with workspace.reading():
        return b"".join(export_lines(workspace, study, what))


def _documents(workspace: Workspace, study: Study) -> Rows:
    for document in documents.in_order(workspace, study):
        yield native.to_row(document, annotations.of_document(workspace, study, document.id))


def _annotations(workspace: Workspace, study: Study) -> Rows:
    for annotation in annotations.current(workspace, study):
        yield {"document": annotation.document} | native.annotation_fields(annotation)


def _consensus(workspace: Workspace, study: Study) -> Rows:
    inference = _newest_inference(workspace, study)
    for identifier, document in consensus.in_order(workspace, inference):
        yield {
            "id": identifier,
            "label": document.label,
            "probabilities": document.probabilities,
            "sentence_scores": _listed(document.sentence_scores),
            "annotations": document.annotations,
            "method": inference.method,
        }


def _workers(workspace: Workspace, study: Study) -> Rows:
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


def _metrics(workspace: Workspace, study: Study) -> Rows:
    for score in runs.scores(workspace, _newest_run(workspace, study).key):
        yield vars(score.checkpoint) | {"split": score.split, "f1": score.f1, "selected": score.selected}


def _predictions(workspace: Workspace, study: Study) -> Rows:
    run = _newest_run(workspace, study).key
    for identifier in runs.document_ids(workspace, run, "test"):
        found = run_view(workspace, study, run, identifier, only_selected=True)
        assert found is not None
        words = {view.language: view.words() for view in found[0].document.views()}
        for stored in found[1]:
            prediction = stored.prediction
            yield {
                "id": identifier,
                **vars(stored.checkpoint),
                "label": prediction.label,
                "probabilities": prediction.probabilities,
                "sentence_attention": _listed(prediction.attention.sentences),
                "word_attention": [_listed(weights) for weights in prediction.attention.words_by_sentence()],
                "words": words[stored.checkpoint.language],
            }


def _listed(weights: Floats) -> list[float]:
    """The shortest decimals that give the stored single-precision numbers back."""
    return [float(digits) for digits in weights.astype(np.float32).astype(str)]


def _newest_inference(workspace: Workspace, study: Study) -> Inference:
    inference = consensus.newest(workspace, study)
    if inference is None:
        raise RatcotError("There is no consensus yet. Infer one on the Crowd page, or with `ratcot infer`.")
    return inference


def _newest_run(workspace: Workspace, study: Study) -> Run:
    for run in runs.newest_first(workspace, study):
        if run.state == "done":
            return run
    raise RatcotError("There is no finished run yet. Train on the Train page, or with `ratcot train`.")


EXPORTS: dict[str, Callable[[Workspace, Study], Rows]] = {
    "documents": _documents,
    "annotations": _annotations,
    "consensus": _consensus,
    "workers": _workers,
    "metrics": _metrics,
    "predictions": _predictions,
}

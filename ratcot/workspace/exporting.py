"""Everything in a study, as rows. docs/formats.md lists their fields."""

import io
import json
from collections.abc import Callable, Iterator
from typing import Any

from ratcot.core.arrays import listed
from ratcot.core.errors import RatcotError
from ratcot.core.runs import Run
from ratcot.core.settings import require_one_of
from ratcot.core.study import Study
from ratcot.formats import delimited, native
from ratcot.formats.cells import grid_of
from ratcot.store import annotations, documents, runs
from ratcot.store.database import Workspace
from ratcot.workspace.consensus_rows import consensus_rows, worker_rows
from ratcot.workspace.results import run_view

Rows = Iterator[dict[str, Any]]


def export_lines(workspace: Workspace, study: Study, what: str) -> Iterator[bytes]:
    """JSON Lines in UTF-8. If there is nothing of that kind yet, the first line raises."""
    require_one_of("export", what, EXPORTS)
    for row in EXPORTS[what](workspace, study):
        # These three are legal inside JSON strings, but many readers take them for line ends.
        line = json.dumps(row, ensure_ascii=False).translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)})
        yield f"{line}\n".encode()


def export_bytes(workspace: Workspace, study: Study, what: str, file_format: str = "jsonl") -> bytes:
    require_one_of("export", what, EXPORTS)
    require_one_of("export format", file_format, ["jsonl", "csv"])
    with workspace.reading():
        if file_format == "jsonl":
            return b"".join(export_lines(workspace, study, what))
        file = io.BytesIO()
        with grid_of(EXPORTS[what](workspace, study), native.FIELDS if what == "documents" else (), [str]) as grid:
            delimited.write(grid, file)
        return file.getvalue()


def _documents(workspace: Workspace, study: Study) -> Rows:
    for document in documents.in_order(workspace, study):
        yield native.to_row(document, annotations.of_document(workspace, study, document.id))


def _annotations(workspace: Workspace, study: Study) -> Rows:
    for annotation in annotations.current(workspace, study):
        yield {"document": annotation.document} | native.annotation_fields(annotation)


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
                "sentence_attention": listed(prediction.attention.sentences),
                "word_attention": [listed(weights) for weights in prediction.attention.words_by_sentence()],
                "words": words[stored.checkpoint.language],
            }


def _newest_run(workspace: Workspace, study: Study) -> Run:
    for run in runs.newest_first(workspace, study):
        if run.state == "done":
            return run
    raise RatcotError("There is no finished run yet. Train on the Train page, or with `ratcot train`.")


EXPORTS: dict[str, Callable[[Workspace, Study], Rows]] = {
    "documents": _documents,
    "annotations": _annotations,
    "consensus": consensus_rows,
    "workers": worker_rows,
    "metrics": _metrics,
    "predictions": _predictions,
}

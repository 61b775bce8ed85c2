"""Read what is stored: documents, annotations, the consensus and runs. Nothing here loads a model."""

from dataclasses import dataclass

from ratcot.core.consensus import DocumentConsensus
from ratcot.core.documents import Annotation, Document
from ratcot.core.runs import RunDocument, StoredPrediction
from ratcot.core.study import Study
from ratcot.store import annotations, consensus, documents, predictions, runs
from ratcot.store.database import Workspace

documents_in_order = documents.in_order
find_document = documents.find
newest_inference = consensus.newest
inferences = consensus.newest_first
study_runs = runs.newest_first
run_scores = runs.scores


@dataclass(frozen=True)
class CrowdView:
    """What people said about one document."""

    annotations: list[Annotation]
    consensus: DocumentConsensus | None


def crowd_view(workspace: Workspace, study: Study, document: Document) -> CrowdView:
    return CrowdView(
        annotations.of_document(workspace, study, document.id),
        consensus.of_document(workspace, study, document.id),
    )


def run_view(
    workspace: Workspace, study: Study, run: int, document: str, *, only_selected: bool = False
) -> tuple[RunDocument, list[StoredPrediction]] | None:
    """A document as a run saw it, with what each of its networks made of it."""
    seen = runs.document(workspace, study, run, document)
    if seen is None:
        return None
    return seen, predictions.of_document(workspace, study, run, seen.document, only_selected=only_selected)

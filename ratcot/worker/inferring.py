"""The job that infers a consensus from the annotations."""

from collections.abc import Sequence

from ratcot.core.consensus import Consensus
from ratcot.core.documents import Annotation, Document
from ratcot.core.progress import Progress
from ratcot.core.settings import TEXT_METHODS, InferRequest
from ratcot.crowd import baselines
from ratcot.crowd.marta import marta
from ratcot.crowd.marta_paper import marta_paper
from ratcot.crowd.votes import Votes
from ratcot.neural.devices import choose_device, describe_device
from ratcot.neural.hub import find_model
from ratcot.neural.sentence_network import SentenceNetwork
from ratcot.store import annotations, consensus, documents
from ratcot.worker.context import JobContext
from ratcot.worker.features import Features, open_features


def run(context: JobContext, request: InferRequest) -> None:
    workspace, study, progress = context.workspace, context.study, context.progress
    device = choose_device(request.device)
    with workspace.reading():
        texts = list(documents.in_order(workspace, study))
        answers, last = list(annotations.current(workspace, study)), annotations.last_key(workspace)
    features = None
    if request.method in TEXT_METHODS:
        progress.device(describe_device(device))
        progress.stage("Fetching the encoder")
        features = open_features(workspace, find_model(request.encoder), 1, device)
        features.prepare_sources(texts, progress)
    progress.stage("Inferring the consensus", 1)
    result = infer(request.method, texts, answers, study.labels, features, progress)
    if not result.converged:
        progress.notice(f"{request.method} had not converged after {len(result.trace)} iterations.")
    progress.stage("Saving")
    consensus.save(workspace, study, result, str(features.encoder.model) if features else None, last)


def infer(
    method: str,
    texts: Sequence[Document],
    answers: Sequence[Annotation],
    labels: Sequence[str],
    features: Features | None,
    progress: Progress,
) -> Consensus:
    """Uses only the annotations of `texts`. The methods with a network need their prepared `features`."""
    votes = Votes.collect({document.id: document.source.sentence_count for document in texts}, answers, labels)
    if method not in TEXT_METHODS:
        return votes.consensus(method, (baselines.majority if method == "majority" else baselines.dawid_skene)(votes))
    assert features is not None
    vectors = [features.sentence_vectors(document.source) for document in texts]
    published = method == "marta-paper"

    def new_model(seed: int) -> SentenceNetwork:
        return SentenceNetwork(vectors, len(labels), features.encoder.device, independent=not published, seed=seed)

    return votes.consensus(method, (marta_paper if published else marta)(votes, new_model, progress.reach))

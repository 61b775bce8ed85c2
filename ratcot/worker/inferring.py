"""The job that infers a consensus from the annotations, and the retraining behind a live consensus."""

from collections.abc import Callable
from dataclasses import replace

from ratcot.core.progress import Progress
from ratcot.core.settings import TEXT_METHODS, InferRequest
from ratcot.core.study import Study
from ratcot.crowd.marta import LEAST_DOCUMENTS, read_text
from ratcot.crowd.methods import estimate
from ratcot.crowd.text_model import Networks, Reading
from ratcot.neural.devices import choose_device, describe_device
from ratcot.neural.hub import Pretrained
from ratcot.store import consensus, documents, readings
from ratcot.store.database import Workspace
from ratcot.worker.context import JobContext
from ratcot.worker.features import Unwatched, source_features
from ratcot.workspace.refreshing import LIVE_METHOD, Snapshot, publish, snapshot
from ratcot.workspace.studies import get_study


def run(context: JobContext, request: InferRequest) -> None:
    workspace, study, progress = context.workspace, context.study, context.progress
    device = choose_device(request.device)
    seen = snapshot(workspace, study, request.anchor)
    if request.anchor and not seen.votes.labels.anchored().any():
        progress.notice(f"No document has a {request.anchor} label, so nothing anchors this consensus.")
    networks, encoder = None, None
    if request.method == "marta" and len(seen.votes.taught()) < LEAST_DOCUMENTS:
        progress.notice(f"Fewer than {LEAST_DOCUMENTS} documents are annotated, so marta leaves the text out.")
    elif request.method in TEXT_METHODS:
        progress.device(describe_device(device))
        networks, model = _networks(workspace, study, seen, request, progress, context.advanced)
        # A folder by its full path, since the network is retrained in the server's working directory.
        request, encoder = replace(request, encoder=model.name), str(model)

    def keep(reading: Reading) -> None:
        readings.save(workspace, study, reading, seen.votes, request, str(encoder), seen.last_change)

    progress.stage("Inferring the consensus", 1)
    result = estimate(request.method, seen.votes, networks, progress.reach, keep)
    if not result.converged:
        iterations = max(map(len, result.traces.values()))
        progress.notice(f"{request.method} had not converged after {iterations} iterations.")
    progress.stage("Saving")
    publish(workspace, study, seen, request.method, result, encoder)


def read_again(workspace: Workspace, name: str) -> None:
    """Train `marta`'s network as it was last asked for, on the present annotations, and keep its reading."""
    study = get_study(workspace, name)
    record, last = readings.record(workspace, study), consensus.newest(workspace, study, LIVE_METHOD)
    request = replace(record.request if record else InferRequest(), anchor=last.anchor if last else None)
    seen = snapshot(workspace, study, request.anchor)
    networks, model = _networks(workspace, study, seen, request, Unwatched())
    reading = read_text(seen.votes, networks.reader, lambda _: None)
    if reading is not None and readings.record(workspace, study) == record:  # else a job has been quicker
        readings.save(workspace, study, reading, seen.votes, request, str(model), seen.last_change)


def _networks(
    workspace: Workspace,
    study: Study,
    seen: Snapshot,
    request: InferRequest,
    progress: Progress,
    saved: Callable[[], None] = lambda: None,
) -> tuple[Networks, Pretrained]:
    """With their encoder."""
    texts = list(documents.in_order(workspace, study, limit=len(seen.votes.documents)))
    features = source_features(workspace, texts, request, progress, saved)
    return features.networks(texts, len(study.labels)), features.model

"""Commands that run jobs. They do the work themselves, and the app shows it like any other job."""

import json
from dataclasses import asdict
from typing import Annotated

from rich.console import Console
from rich.table import Table
from typer import Option

from ratcot.cli.data import StudyName
from ratcot.cli.progress import watching
from ratcot.core.errors import Cancelled, RatcotError
from ratcot.core.settings import ARMS, DEFAULT_ENCODER, METHODS, PRESETS, InferRequest, TrainRequest
from ratcot.core.study import Study
from ratcot.metrics.summary import summarize
from ratcot.store import jobs as queue
from ratcot.store import runs
from ratcot.workspace.jobs import cancel_job, check_request, study_jobs
from ratcot.workspace.studies import Workspace, get_study, study_counts

Device = Annotated[str, Option(metavar="D", help="auto, cpu, cuda, cuda:N or mps.")]
_MODEL = "A name on the Hugging Face hub, or a folder."


def infer(
    name: StudyName,
    method: Annotated[str, Option(help=f"One of {', '.join(METHODS)}.")] = "marta",
    encoder: Annotated[str, Option(metavar="MODEL", help=_MODEL)] = DEFAULT_ENCODER,
    device: Device = "auto",
) -> None:
    """Infer labels, important sentences and each annotator's reliability from the annotations."""
    workspace = Workspace()
    study = get_study(workspace, name)
    _run(workspace, study, InferRequest(method, encoder, device))
    counts = study_counts(workspace, study)
    print(f"Inferred a consensus on {counts.documents:,} documents from {counts.annotations:,} annotations.")


def train(
    name: StudyName,
    preset: Annotated[str, Option(help=f"One of {', '.join(PRESETS)}.")] = "default",
    encoder: Annotated[str | None, Option(metavar="MODEL", help=f"{_MODEL} The preset's if left out.")] = None,
    translator: Annotated[str | None, Option(metavar="MODEL", help=f"{_MODEL} OPUS-MT if left out.")] = None,
    labelled: Annotated[
        float | None, Option(metavar="SHARE", help="The share of the training split that keeps its labels.")
    ] = None,
    labels_from: Annotated[str | None, Option(help="gold or consensus. If left out, gold where there is gold.")] = None,
    human_rationales: Annotated[
        bool, Option("--human-rationales", help="Teach the labelled documents' rationales too.")
    ] = False,
    arms: Annotated[str, Option(metavar="A,B", help="The arms to run.")] = ",".join(ARMS),
    rounds: Annotated[int | None, Option(metavar="K", help="Co-training rounds. The preset's if left out.")] = None,
    seeds: Annotated[int, Option(metavar="N", help="How many times to repeat each arm.")] = TrainRequest.seeds,
    device: Device = "auto",
) -> None:
    """Translate, encode and align whatever is missing, then train both views and print their test F1."""
    workspace = Workspace()
    request = TrainRequest(
        preset=preset,
        encoder=encoder,
        translator=translator,
        labelled=labelled,
        labels_from=labels_from,
        human_rationales=human_rationales,
        arms=[arm.strip() for arm in arms.split(",") if arm.strip()],
        rounds=rounds,
        seeds=seeds,
        device=device,
    )
    study = get_study(workspace, name)
    run = runs.of_job(workspace, _run(workspace, study, request))
    rows = [result.cells() for result in summarize(runs.scores(workspace, run), study.languages)]
    table = Table(*rows[0], box=None)
    for row in rows:
        table.add_row(*row.values())
    Console().print(table)


def jobs(
    name: StudyName,
    cancel: Annotated[int | None, Option(metavar="JOB", help="Cancel this job first.")] = None,
) -> None:
    """List a study's jobs as JSON Lines, the newest first."""
    workspace = Workspace()
    study = get_study(workspace, name)
    if cancel is not None:
        cancel_job(workspace, study, cancel)
    queue.recover_abandoned(workspace)
    for job in study_jobs(workspace, study):
        shown = ("kind", "state", "status", "device", "notices", "error")
        print(json.dumps({"job": job.key} | {field: getattr(job, field) for field in shown}))


def _run(workspace: Workspace, study: Study, request: InferRequest | TrainRequest) -> int:
    kind = check_request(workspace, study, request)
    from ratcot.worker.execute import execute  # loads torch, which the other commands do without

    with queue.claim_new(workspace, study, kind, asdict(request)) as key, watching() as watcher:
        try:
            execute(workspace, key, watcher)
        except RatcotError:
            queue.forget(workspace, key)  # a refused command leaves nothing behind
            raise
        except KeyboardInterrupt:
            queue.finish(workspace, key, "cancelled")
            raise Cancelled from None
    return key

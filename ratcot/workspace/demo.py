"""The demo study. Its results are computed here, by the same jobs as any study's."""

from dataclasses import replace

from ratcot.core.errors import RatcotError
from ratcot.core.resources import APP_FOLDER
from ratcot.core.settings import InferRequest, TrainRequest
from ratcot.core.study import Study
from ratcot.crowd.simulation import simulate_crowd
from ratcot.store import annotations, documents, studies
from ratcot.store.database import Workspace
from ratcot.workspace.importing import import_files
from ratcot.workspace.jobs import queue_job, study_jobs
from ratcot.workspace.studies import get_study

NAME = "demo"
_CROWD = {"careful": 7, "careless": 3, "contrary": 2}
_ANNOTATIONS_A_DOCUMENT = 3
_SEED = 0
_GUIDELINES = (
    "Would the reviewer recommend it? Choose positive or negative by their own final verdict, and watch for "
    "irony.\nThen mark the sentences that support your label, usually one to four. "
    "Leave concessions, plain description and asides unmarked."
)


def prepare_demo(workspace: Workspace) -> Study:
    """Add the study if it is missing, and queue whichever of its two jobs has not run."""
    with workspace.writing():
        study = studies.find(workspace, NAME) or _install(workspace)
        if not study.is_demo:
            raise RatcotError(
                f"This workspace has a study of your own named {NAME!r}. "
                "Open it with `ratcot serve`, or set RATCOT_HOME to another folder for the demo."
            )
        started = {job.kind for job in study_jobs(workspace, study) if job.active or job.state == "done"}
        if "infer" not in started:
            queue_job(workspace, study, InferRequest())
        if "train" not in started:
            queue_job(workspace, study, TrainRequest(labelled=0.2))
    return study


def _install(workspace: Workspace) -> Study:
    import_files(workspace, NAME, sorted((APP_FOLDER / "data" / "demo").glob("*.jsonl")))
    study = replace(get_study(workspace, NAME), guidelines=_GUIDELINES, is_demo=True)
    studies.configure(workspace, study)
    reviews = list(documents.in_order(workspace, study))
    for annotation in simulate_crowd(reviews, study.labels, _CROWD, _ANNOTATIONS_A_DOCUMENT, _SEED):
        annotations.add(workspace, study, annotation)
    return study

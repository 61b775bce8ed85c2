"""Commands about the consensus."""

from typing import Annotated

from typer import Option

from ratcot.cli.arguments import MODEL_HELP, Device, StudyName
from ratcot.cli.running import run_here
from ratcot.core.settings import DEFAULT_ENCODER, METHODS, InferRequest
from ratcot.workspace.studies import Workspace, get_study, study_counts


def infer(
    name: StudyName,
    method: Annotated[str, Option(help=f"One of {', '.join(METHODS)}.")] = "marta",
    encoder: Annotated[str, Option(metavar="MODEL", help=MODEL_HELP)] = DEFAULT_ENCODER,
    device: Device = "auto",
) -> None:
    """Infer labels, important sentences and each annotator's reliability from the annotations."""
    workspace = Workspace()
    study = get_study(workspace, name)
    run_here(workspace, study, InferRequest(method, encoder, device))
    counts = study_counts(workspace, study)
    print(f"Inferred a consensus on {counts.documents:,} documents from {counts.annotations:,} annotations.")

"""Commands that set up a study and let people in."""

import json
from typing import Annotated

from typer import Option

from ratcot.cli.arguments import StudyName
from ratcot.workspace import access
from ratcot.workspace.studies import Workspace, configure_study, get_study, study_counts


def study(
    name: StudyName,
    guidelines: Annotated[str | None, Option(metavar="TEXT", help="What annotators are told.")] = None,
    annotations_per_document: Annotated[
        int | None, Option(metavar="N", help="How many people annotate each document.")
    ] = None,
) -> None:
    """Print a study's settings and size as JSON, after any change that the options ask for."""
    workspace = Workspace()
    found = configure_study(workspace, get_study(workspace, name), guidelines, annotations_per_document)
    shown = ("name", "language", "target_language", "labels", "guidelines", "annotations_per_document")
    print(json.dumps({field: getattr(found, field) for field in shown} | vars(study_counts(workspace, found))))


def invite(
    name: StudyName,
    annotator: Annotated[str, Option("--name", metavar="NAME", help="The annotator's name.")],
    base_url: Annotated[str, Option(metavar="URL", help="The server's address.")] = "http://localhost:8501",
) -> None:
    """Print a personal link for an annotator."""
    workspace = Workspace()
    print(access.invite(workspace, get_study(workspace, name), annotator, base_url))

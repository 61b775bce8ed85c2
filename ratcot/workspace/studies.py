"""Create, find and configure studies."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ratcot.core.errors import RatcotError
from ratcot.core.labels import distinct_labels
from ratcot.core.study import Study, StudyCounts, checked_name
from ratcot.store import studies
from ratcot.store.database import Workspace

__all__ = ["Workspace", "all_studies", "configure_study", "create_study", "get_study", "study_counts"]

MOST_ANNOTATIONS_PER_DOCUMENT = 1000


def create_study(workspace: Workspace, name: str, labels: Iterable[str], language: str = "en") -> Study:
    """The other view is French for an English study, and English for any other."""
    name, language, distinct = checked_name(name, "study"), language.strip().lower(), distinct_labels(labels)
    if re.search(r"[/\\]", name) or name in (".", ".."):
        raise RatcotError(f"The study's name {name!r} cannot be part of an address. Use letters, and no / or \\.")
    if not re.fullmatch("[a-z]{2,3}", language):
        raise RatcotError(f"{language!r} is not a language code. Give two or three letters, such as en or fr.")
    if len(distinct) < 2:
        found = f"only one label, {distinct[0]!r}" if distinct else "no labels"
        raise RatcotError(
            f"A study needs two or more labels, and this one would have {found}. "
            "Name them all; on the command line, with --labels A,B. A file gives its gold in a 'label' column."
        )
    with workspace.writing():
        if studies.find(workspace, name):
            raise RatcotError(f"There is already a study named {name!r}. Choose another name.")
        studies.add(workspace, name, (language, "fr" if language == "en" else "en"), distinct)
        return get_study(workspace, name)


def get_study(workspace: Workspace, name: str) -> Study:
    study = studies.find(workspace, name.strip())
    if study is None:
        known = ", ".join(repr(other.name) for other in all_studies(workspace))
        choice = f"Choose from {known}, or create" if known else "Create"
        raise RatcotError(f"There is no study named {name!r}. {choice} it with `ratcot import`.")
    return study


def all_studies(workspace: Workspace) -> list[Study]:
    return studies.newest_first(workspace)


def study_counts(workspace: Workspace, study: Study) -> StudyCounts:
    return studies.counts(workspace, study)


def configure_study(
    workspace: Workspace,
    study: Study,
    guidelines: str | None = None,
    annotations_per_document: int | None = None,
) -> Study:
    """Change the settings that are given."""
    if guidelines is not None:
        study = replace(study, guidelines=guidelines)
    if annotations_per_document is not None:
        if not 1 <= annotations_per_document <= MOST_ANNOTATIONS_PER_DOCUMENT:
            raise RatcotError(
                f"A document cannot have {annotations_per_document} annotations. "
                f"Give a number from 1 to {MOST_ANNOTATIONS_PER_DOCUMENT}."
            )
        study = replace(study, annotations_per_document=annotations_per_document)
    studies.configure(workspace, study)
    return study

"""Hand out documents, and take annotations in."""

from dataclasses import dataclass
from typing import Any

from ratcot.core.documents import Annotation
from ratcot.core.errors import NotAllowed, RatcotError
from ratcot.core.labels import match_label
from ratcot.core.study import Person, Study
from ratcot.formats.native import require_sentences_exist, sentence_indices
from ratcot.store import annotations, documents, leases
from ratcot.store.database import Workspace

_LONGEST_SUBMISSION_ID = 200


@dataclass(frozen=True)
class Task:
    """All that an annotator gets to see of a document: no gold, and no one's answers."""

    id: str
    sentences: list[str]


@dataclass(frozen=True)
class Next:
    document: Task | None
    done: int  # how many documents this person has annotated


def next_document(workspace: Workspace, study: Study, person: Person) -> Next:
    with workspace.writing():
        annotator = annotations.annotator_key(workspace, study, person.name)
        identifier = leases.take(workspace, study, annotator)
        document = None if identifier is None else documents.find(workspace, study, identifier)
        task = Task(document.id, document.source.sentences()) if document else None
        return Next(task, annotations.count_by(workspace, annotator))


def submit(workspace: Workspace, study: Study, person: Person, answer: Any) -> Next:
    """Store an answer, given as parsed JSON, once. A second answer to a document is a new revision."""
    if not isinstance(answer, dict):
        raise RatcotError("Send a JSON object with submission_id, document, label and rationale_sentences.")
    submission_id, identifier, label = (_text(answer, field) for field in ("submission_id", "document", "label"))
    if answer.get("worker", person.name) != person.name:
        raise NotAllowed(
            "Someone else has signed in to this browser. Open your own link in a new tab, then submit again."
        )
    if len(submission_id) > _LONGEST_SUBMISSION_ID:
        raise RatcotError(f"'submission_id' is too long. Keep it to {_LONGEST_SUBMISSION_ID} characters.")
    with workspace.writing():
        annotator = annotations.annotator_key(workspace, study, person.name)
        if not annotations.was_submitted(workspace, annotator, submission_id):
            document = documents.find(workspace, study, identifier)
            if document is None:
                raise RatcotError(f"This study has no document {identifier!r}. Use the id that 'next' gave.")
            marks = sentence_indices(answer.get("rationale_sentences"))
            require_sentences_exist(marks, document.source.sentence_count)
            annotation = Annotation(identifier, person.name, match_label(label, study.labels), marks)
            annotations.add(workspace, study, annotation, submission_id)
        return next_document(workspace, study, person)


def _text(answer: dict[str, Any], field: str) -> str:
    value = answer.get(field)
    if not isinstance(value, str) or not value or value.encode(errors="replace").decode() != value:
        raise RatcotError(f"{field!r} is missing or is not text. Send it as a string.")
    return value

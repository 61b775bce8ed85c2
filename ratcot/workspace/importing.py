"""Import files into a study: all of them, or nothing."""

import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ratcot.core.documents import Document, Translation, View
from ratcot.core.errors import RatcotError, located
from ratcot.core.labels import distinct_labels, match_label
from ratcot.core.study import Study
from ratcot.formats.native import require_sentences_exist
from ratcot.formats.reading import read_records
from ratcot.formats.records import Record
from ratcot.store import annotations, documents, studies
from ratcot.store.database import Workspace
from ratcot.workspace.studies import create_study

_GOLD_FIELDS = ("label", "split", "rationale_spans", "rationale_sentences")


@dataclass
class ImportReport:
    documents: int = 0
    known: int = 0
    translations: int = 0
    annotations: int = 0
    with_gold: int = 0  # of the added documents
    metadata: set[str] = field(default_factory=set)
    new_labels: tuple[str, ...] = ()  # if the import created the study

    def __str__(self) -> str:
        """What was understood, so that a misnamed column or a stray label shows at once."""
        parts = [
            self.new_labels and f"Created the study, with the labels {', '.join(map(repr, self.new_labels))}.",
            f"Added {_count(self.documents, 'document')} ({self.with_gold:,} with a gold label), "
            f"{_count(self.translations, 'translation')} and {_count(self.annotations, 'annotation')}.",
            self.known and f"Already there: {_count(self.known, 'document')}.",
            self.metadata and f"Kept as metadata: {', '.join(map(repr, sorted(self.metadata)))}.",
        ]
        return " ".join(str(part) for part in parts if part)


def import_files(
    workspace: Workspace,
    name: str,
    paths: Sequence[Path],
    *,
    file_format: str | None = None,
    language: str | None = None,
    labels: Sequence[str] | None = None,
) -> ImportReport:
    """Add the files to the study `name`, which is created if it is new."""
    language = language and language.strip().lower()
    known = studies.find(workspace, name.strip())
    assumed = known.language if known else language or ""
    records = [record for path in paths for record in read_records(path, assumed, file_format)]
    if not assumed:
        # The rows decide, and sentences are split by the rules of that language.
        assumed = next((r.document.source.language for r in records if r.document and r.document.source.language), "en")
        if any(record.document and not record.document.source.language for record in records):
            records = [record for path in paths for record in read_records(path, assumed, file_format)]
    with workspace.writing():
        study = studies.find(workspace, name.strip())
        if study is None:
            if all(record.document is None for record in records):
                raise RatcotError(f"There is no study {name!r} to add these rows to. Import its texts first.")
            study = create_study(workspace, name, labels or _labels_in(records), assumed)
        _require_same_study(study, language, labels)
        return replace(_add_records(workspace, study, records), new_labels=() if known else study.labels)


def import_uploads(workspace: Workspace, study: Study, uploads: Iterable[tuple[str, bytes]]) -> ImportReport:
    """Import files given by name and content."""
    with tempfile.TemporaryDirectory(prefix="ratcot-") as folder:
        paths = []
        for number, (name, content) in enumerate(uploads):
            # The name appears in messages and tells the format, but never chooses the place.
            safe = "".join(c if c.isalnum() or c in " .-_()" else "_" for c in name).strip(". ")[-60:]
            path = Path(folder, str(number), safe or "upload")
            path.parent.mkdir()
            path.write_bytes(content)
            paths.append(path)
        if not paths:
            raise RatcotError("No file was chosen. Choose one, then import it.")
        return import_files(workspace, study.name, paths)


def _add_records(workspace: Workspace, study: Study, records: Sequence[Record]) -> ImportReport:
    report = ImportReport()
    with workspace.writing():
        # Texts first, so that the order of the files does not matter.
        for record in sorted(records, key=lambda record: record.document is None):
            with located(record.place):
                document = _add_document(workspace, study, record, report)
                report.translations += _add_translation(workspace, study, document, record)
                report.annotations += _add_annotations(workspace, study, document, record)
    return report


def _labels_in(records: Sequence[Record]) -> list[str]:
    spellings = []
    for record in records:
        if record.document and record.document.label:
            spellings.append(record.document.label)
        spellings += [annotation.label for annotation in record.annotations]
    return sorted(distinct_labels(spellings), key=str.casefold)


def _require_same_study(study: Study, language: str | None, labels: Sequence[str] | None) -> None:
    if language and language != study.language:
        raise RatcotError(
            f"The study {study.name!r} is in {study.language!r}, not {language!r}. Import into a new study."
        )
    with located(f"The study {study.name!r} already has its labels"):
        for label in distinct_labels(labels or ()):
            match_label(label, study.labels)


def _add_document(workspace: Workspace, study: Study, record: Record, report: ImportReport) -> Document:
    stored, document = documents.find(workspace, study, record.id), record.document
    if document is None:
        if stored is None:
            raise RatcotError(f"there is no document {record.id!r} to add this to. Import its text too.")
        return stored
    if document.source.language != study.language:
        raise RatcotError(
            f"its language is {document.source.language!r}, but the study's is {study.language!r}. "
            "Import it into another study, or give it as a 'translation'."
        )
    if document.label is not None:
        document = replace(document, label=match_label(document.label, study.labels))
    report.metadata |= document.metadata.keys()
    if stored is None:
        documents.add(workspace, study, document)
        report.documents += 1
        report.with_gold += document.label is not None
        return document
    merged = _merged(stored, document)
    documents.update_gold(workspace, study, merged)
    report.known += 1
    return merged


def _merged(stored: Document, new: Document) -> Document:
    """A known document gains what it lacked. Nothing that it has is replaced."""
    remedy = "Give this row an id of its own, or make the two agree."
    if new.source.text != stored.source.text:
        raise RatcotError(f"document {stored.id!r} is already there with a different text. {remedy}")
    if new.source.sentence_spans.tolist() != stored.source.sentence_spans.tolist():
        raise RatcotError(f"document {stored.id!r} is already there, split into other sentences. {remedy}")

    def either(name: str, old: Any, given: Any) -> Any:
        if old is not None and given is not None and old != given:
            raise RatcotError(
                f"document {stored.id!r} already has {name!r} {old!r:.60}, and this row says {given!r:.60}. {remedy}"
            )
        return given if old is None else old

    gold = {name: either(name, getattr(stored, name), getattr(new, name)) for name in _GOLD_FIELDS}
    metadata = {
        name: either(name, stored.metadata.get(name), new.metadata.get(name)) for name in stored.metadata | new.metadata
    }
    return replace(stored, metadata=metadata, **gold)


def _add_translation(workspace: Workspace, study: Study, document: Document, record: Record) -> bool:
    if record.translation is None:
        return False
    count = document.source.sentence_count
    if len(record.translation) != count:
        raise RatcotError(
            f"the translation of {document.id!r} has {_count(len(record.translation), 'sentence')}, and its "
            f"source has {count}. Give one string for each sentence, or leave it out to have it translated."
        )
    if document.translation and tuple(document.translation.view.sentences()) == record.translation:
        return False
    require_sentences_exist(record.flagged, count)
    view = View.from_sentences(study.target_language, record.translation)
    documents.add_translation(workspace, study, document.id, Translation(view, record.translator, record.flagged))
    return True


def _add_annotations(workspace: Workspace, study: Study, document: Document, record: Record) -> int:
    newest = {annotation.worker: annotation for annotation in record.annotations}
    stored = set(annotations.of_document(workspace, study, document.id)) if newest else set()
    added = 0
    for annotation in newest.values():
        with located(f"the annotation by {annotation.worker!r}"):
            require_sentences_exist(annotation.rationale_sentences, document.source.sentence_count)
            annotation = replace(annotation, label=match_label(annotation.label, study.labels))
            if annotation not in stored:
                annotations.add(workspace, study, annotation)
                added += 1
    return added


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

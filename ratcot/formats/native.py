"""The native format: JSON Lines, one document a line. docs/formats.md lists the fields."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ratcot.core.documents import SPLITS, Annotation, Document, View
from ratcot.core.errors import RatcotError, located
from ratcot.core.study import checked_name
from ratcot.core.text import Span, locate_sentences, split_sentences
from ratcot.formats.decoding import json_lines
from ratcot.formats.records import Record

_ADDITIONS = {"id", "translation", "translator", "translation_flags", "annotations"}
FIELDS = _ADDITIONS | {
    *("text", "sentences", "sentence_spans", "tokenized", "language"),
    *("label", "split", "rationale_spans", "rationale_sentences"),
}
_SPLIT_NAMES = {"training": "train", "dev": "val", "valid": "val", "validation": "val"}


def read(text: str, name: str, language: str) -> Iterator[Record]:
    for place, row in json_lines(text, name):
        yield parse_row(row, place, language)


def parse_row(row: Mapping[str, Any], place: str, language: str) -> Record:
    """Check one row. Rows that name no language get `language`."""
    with located(place):
        identifier = _scalar(row, "id")
        given = {field for field, value in row.items() if value is not None}
        if given & {"text", "sentences"}:
            document = _document(row, identifier, language)
            identifier = document.id
        elif identifier is not None and {"id"} < given <= _ADDITIONS:
            document = None
        else:
            raise RatcotError(
                f"it has neither 'text' nor 'sentences' (its fields: {', '.join(row) or 'none'}). Add one."
            )
        translation = _strings(row, "translation")
        return Record(
            place,
            identifier,
            document,
            translation=None if translation is None else tuple(translation),
            translator=_scalar(row, "translator"),
            flagged=sentence_indices(row.get("translation_flags"), "translation_flags") or (),
            annotations=_annotations(row.get("annotations"), identifier),
        )


def to_row(document: Document, annotations: Sequence[Annotation]) -> dict[str, Any]:
    """The row that reads back as this document."""
    source, translation = document.source, document.translation
    sentences = source.sentences()
    spans = [tuple(span) for span in source.sentence_spans.tolist()]
    row = {
        "id": document.id,
        "text": source.text,
        "sentences": sentences,
        "sentence_spans": None if locate_sentences(source.text, sentences) == spans else spans,
        "tokenized": document.tokenized or None,
        "language": source.language,
        "label": document.label,
        "split": document.split,
        "rationale_spans": document.rationale_spans,
        "rationale_sentences": document.rationale_sentences,
        "translation": translation and translation.view.sentences(),
        "translator": translation and translation.translator,
        "translation_flags": (translation and translation.flagged) or None,
        "annotations": [annotation_fields(annotation) for annotation in annotations] or None,
    }
    return {field: value for field, value in row.items() if value is not None} | document.metadata


def annotation_fields(annotation: Annotation) -> dict[str, Any]:
    return {
        "worker": annotation.worker,
        "label": annotation.label,
        "rationale_sentences": annotation.rationale_sentences,
    } | ({"simulated": True} if annotation.simulated else {})


def sentence_indices(value: Any, field: str = "rationale_sentences") -> tuple[int, ...] | None:
    if value is None:
        return None
    if not isinstance(value, list) or not all(type(index) is int and index >= 0 for index in value):
        raise RatcotError(f"{field!r} must be a list of sentence numbers from 0, such as [0, 2].")
    return tuple(sorted(set(value)))


def require_sentences_exist(indices: Sequence[int] | None, count: int) -> None:
    if indices and max(indices) >= count:
        raise RatcotError(
            f"sentence {max(indices)} does not exist: the document has {count}. Number them from 0 to {count - 1}."
        )


def _document(row: Mapping[str, Any], identifier: str | None, language: str) -> Document:
    tokenized = row.get("tokenized") is True
    source = _source(row, (_scalar(row, "language") or language).strip().lower(), tokenized)
    rationale = sentence_indices(row.get("rationale_sentences"))
    require_sentences_exist(rationale, source.sentence_count)
    return Document(
        id=identifier or hashlib.sha256(source.text.encode()).hexdigest()[:16],
        source=source,
        label=_scalar(row, "label"),
        split=_split(row),
        rationale_spans=_spans(row, "rationale_spans", source.text),
        rationale_sentences=rationale,
        tokenized=tokenized,
        metadata={field: value for field, value in row.items() if field not in FIELDS},
    )


def _source(row: Mapping[str, Any], language: str, tokenized: bool) -> View:
    text, sentences = row.get("text"), _strings(row, "sentences")
    if text is None:
        text = "\n".join(sentences or [])
    if not isinstance(text, str):
        raise RatcotError("'text' must be a string. For a list of sentences, name the field 'sentences'.")
    if not text.strip() or (sentences and not "".join(sentences).strip()):
        raise RatcotError("the text is empty. Fill it in, or remove the row.")
    spans: Sequence[Span] | None = _spans(row, "sentence_spans", text)
    if not spans:
        spans = locate_sentences(text, sentences) if sentences else split_sentences(text, language)
    elif [text[start:end] for start, end in spans] != sentences or list(spans) != sorted(spans):
        raise RatcotError("'sentence_spans' does not match 'sentences', in order. Correct or remove it.")
    return View.from_spans(language, text, spans, tokenized)


def _scalar(row: Mapping[str, Any], field: str) -> str | None:
    value = row.get(field)
    if isinstance(value, list | dict):
        raise RatcotError(f"{field!r} holds several values. Give one string or number.")
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return None if value is None or not text.strip() else text


def _strings(row: Mapping[str, Any], field: str) -> list[str] | None:
    value = row.get(field)
    if value is not None and not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
        raise RatcotError(f"{field!r} must be a list with one string for each sentence.")
    return value


def _split(row: Mapping[str, Any]) -> str | None:
    given = _scalar(row, "split")
    if given is None:
        return None
    split = given.strip().lower()
    split = _SPLIT_NAMES.get(split, split)
    if split not in SPLITS:
        raise RatcotError(f"split {given!r} is not one of {', '.join(SPLITS)}. Use one of those, or none.")
    return split


def _spans(row: Mapping[str, Any], field: str, text: str) -> tuple[Span, ...] | None:
    value = row.get(field)
    if value is None:
        return None
    for span in value if isinstance(value, list) else [value]:
        if not (isinstance(span, list) and len(span) == 2 and all(type(offset) is int for offset in span)):
            raise RatcotError(f"{field!r} must be a list of [start, end] pairs, such as [[0, 12]].")
        if not 0 <= span[0] <= span[1] <= len(text):
            raise RatcotError(
                f"{field!r} has {span}, which is not a span of the text's {len(text)} characters. "
                "Count Unicode code points from 0, with the end exclusive."
            )
    return tuple((start, end) for start, end in value)


def _annotations(value: Any, document: str) -> tuple[Annotation, ...]:
    if value is None:
        return ()
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise RatcotError("'annotations' must be a list of {worker, label, rationale_sentences} objects.")
    annotations = []
    for item in value:
        worker, label = _scalar(item, "worker"), _scalar(item, "label")
        if worker is None:
            raise RatcotError("an annotation has no 'worker'. Say who gave it.")
        if label is not None:  # an answer without a label is no vote
            marks = sentence_indices(item.get("rationale_sentences"))
            name = checked_name(worker, "annotator")
            annotations.append(Annotation(document, name, label, marks, item.get("simulated") is True))
    return tuple(annotations)

"""An ERASER data set: train, val and test.jsonl beside docs/ or docs.jsonl.

A text has one sentence a line and tokens split by spaces, and both are kept as given.
"""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from ratcot.core.documents import SPLITS, Document, View
from ratcot.core.errors import RatcotError, located
from ratcot.core.text import Span, split_lines, split_words
from ratcot.formats.decoding import decode, json_lines
from ratcot.formats.records import Record

Files = Mapping[PurePosixPath, bytes]
_SPLIT_FILES = {f"{split}.jsonl": split for split in SPLITS}


def read(files: Files, name: str, language: str) -> Iterator[Record]:
    with located(name):
        root = _root(files)
        texts = _texts(files, root)
        rows = [
            (split, place, row)
            for file, split in _SPLIT_FILES.items()
            for place, row in json_lines(decode(files.get(root / file, b"")), file)
        ]
    query_varies = len({str(row.get("query")) for _, _, row in rows}) > 1
    for split, line, row in rows:
        place = f"{name}: {line}"
        with located(place):
            try:
                document = _document(row, split, texts, language, query_varies)
            except (KeyError, TypeError, AttributeError) as error:
                raise RatcotError(
                    f"it is not an ERASER annotation ({error!r}). It needs 'annotation_id', 'classification' "
                    "and 'evidences' that have 'docid', 'start_token' and 'end_token'."
                ) from error
        yield Record(place, document.id, document)


def _root(files: Files) -> PurePosixPath:
    roots = {path.parent for path in files if path.name in _SPLIT_FILES}
    if len(roots) != 1:
        raise RatcotError(
            f"it holds {len(roots) or 'no'} ERASER data sets. "
            "Give one folder that has train.jsonl, val.jsonl or test.jsonl beside docs/ or docs.jsonl."
        )
    return roots.pop()


def _texts(files: Files, root: PurePosixPath) -> dict[str, str | bytes]:
    """Files stay undecoded until an annotation names them, since archives also hold strays."""
    docs = root / "docs"
    texts: dict[str, str | bytes] = {
        str(path.relative_to(docs)): data for path, data in files.items() if path.is_relative_to(docs)
    }
    for place, row in json_lines(decode(files.get(root / "docs.jsonl", b"")), "docs.jsonl"):
        if "docid" not in row or not isinstance(row.get("document"), str):
            raise RatcotError(f"{place}: it needs 'docid' and a 'document' string. Add them.")
        texts[str(row["docid"])] = row["document"]
    return texts


def _document(
    row: dict[str, Any], split: str, texts: Mapping[str, str | bytes], language: str, query_varies: bool
) -> Document:
    identifier, query = str(row["annotation_id"]), row.get("query")
    evidences = [evidence for group in row.get("evidences") or [] for evidence in group]
    text = query + "\n" if query and query_varies else ""
    tokens: dict[str, list[Span]] = {}
    for part in _parts(row, identifier, evidences, texts):
        if part not in texts:
            raise RatcotError(f"its text {part!r} is not in docs/ or docs.jsonl. Add it, or remove the line.")
        content = texts[part]
        content = decode(content) if isinstance(content, bytes) else content
        text += "\n" if tokens else ""
        tokens[part] = [
            (len(text) + start, len(text) + end)
            for line in split_lines(content)
            for start, end in split_words(content, line, tokenized=True)
        ]
        if not tokens[part]:
            raise RatcotError(f"its text {part!r} is empty. Fill it in, or remove the line.")
        text += content
    spans = {
        _span(evidence, tokens[str(evidence["docid"])])
        for evidence in evidences
        if evidence["start_token"] != evidence["end_token"]  # Movies has some that cover nothing
    }
    return Document(
        id=identifier,
        source=View.from_spans(language, text, split_lines(text), tokenized=True),
        label=None if row["classification"] in (None, "") else str(row["classification"]),
        split=split,
        rationale_spans=tuple(sorted(spans)),
        tokenized=True,
        metadata={"query": query} if query and not query_varies else {},
    )


def _parts(row: dict[str, Any], identifier: str, evidences: list[Any], texts: Mapping[str, object]) -> list[str]:
    """The ids of the texts that make up one document, in reading order."""
    pair = [f"{identifier}_premise", f"{identifier}_hypothesis"]
    if all(part in texts for part in pair):
        return pair
    named = row.get("docids") or [evidence["docid"] for evidence in evidences] or [identifier]
    return list(dict.fromkeys(map(str, named)))


def _span(evidence: dict[str, Any], tokens: list[Span]) -> Span:
    # Token offsets are the only ones that every ERASER set fills in.
    first, end = evidence["start_token"], evidence["end_token"]
    if not 0 <= first < end <= len(tokens):
        raise RatcotError(
            f"an evidence covers tokens {first} to {end}, but its text has {len(tokens)}. Correct the offsets."
        )
    return tokens[first][0], tokens[end - 1][1]

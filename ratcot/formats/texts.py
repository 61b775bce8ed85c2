"""Files that are one document each: plain text, Word and PDF. The folders around them may name a label and a split."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from ratcot.core.errors import RatcotError
from ratcot.core.labels import find_label
from ratcot.formats import decoding, limits, native, tables
from ratcot.formats.archives import Source
from ratcot.formats.columns import chosen_roles
from ratcot.formats.context import Found, Reading
from ratcot.formats.records import Refusal, Row, Table

KINDS = {"text": "plain text", "docx": "Word", "pdf": "PDF"}
_NO_LABEL = {"unsup", "unlabelled", "unlabeled"}


def read(files: Sequence[tuple[Source, str]], reading: Reading) -> tables.Results:
    """`files` come from one folder or archive, each with its kind."""
    name = files[0][0].origin or files[0][0].name
    found = reading.begin(Found(name, ", ".join(dict.fromkeys(KINDS[kind] for _, kind in files))))
    folders = _folders([source for source, _ in files], reading)
    names = Counter(source.inner.name for source, _ in files)
    roles = {"text": "text", "id": "file name", "split": "split"}
    labels = set(filter(None, (label for label, _ in folders)))
    if reading.labels and labels and not any(find_label(label, reading.labels) for label in labels):
        reading.notices.say(f"The folders of {name} are not named for the study's labels, so they give none.")
    elif labels:
        roles["label"] = "folder"
    roles = {role: column for role, column in roles.items() if not reading.options.without(role)}
    roles |= {"text": "text"} | chosen_roles(["file name", "folder"], reading)

    def rows() -> Iterator[Row | Refusal]:
        for (source, kind), (label, split) in zip(files, folders, strict=True):
            try:
                text = _text(source, kind, found, reading)
            except RatcotError as error:
                yield Refusal(source.name, str(error))
                continue
            # Annotators' browsers see the id, so it must not hold a folder's name.
            ending = f"#{native.derived_id(text)[:8]}" if names[source.inner.name] > 1 else ""
            yield Row(
                source.name, {"text": text, "file name": source.inner.name + ending, "folder": label, "split": split}
            )

    table = Table(name, ["text", "file name", *["folder"] * bool(labels)], [], rows(), typed=False)
    return tables.each(table.rows, tables.RowReader(table, reading, roles, kept={}, quiet=True).records)


def split_into(source: Source, unit: str, reading: Reading) -> tables.Results:
    """One document for each of a text file's `lines` or `paragraphs`."""
    encoding = encoding_of(source, reading.begin(Found(source.name, f"plain text in {unit}")), reading)

    def rows() -> Iterator[Row]:
        lines: list[str] = []
        size = number = 0
        for number, line in enumerate(decoding.lines(source.path, encoding), start=1):
            if lines and (unit == "lines" or not line.strip()):
                yield Row(f"{source.name}, line {number - len(lines)}", {"text": "".join(lines).rstrip("\r\n")})
                lines, size = [], 0
            if line.strip():
                lines.append(line)
                size += len(line)
                limits.require_row_size(size)
        if lines:
            yield Row(f"{source.name}, line {number + 1 - len(lines)}", {"text": "".join(lines).rstrip("\r\n")})

    return tables.each(rows(), lambda row: [native.parse_row(row.fields, row.place, reading)])


def encoding_of(source: Source, found: Found, reading: Reading) -> str:
    found.encoding = decoding.detect_encoding(source.path, reading.options.encoding)
    if found.encoding == decoding.WINDOWS and not reading.options.encoding:
        reading.notices.count(f"Not UTF-8, and read as {decoding.WINDOWS}", source.name)
    return found.encoding


def _text(source: Source, kind: str, found: Found, reading: Reading) -> str:
    if kind == "docx":
        from ratcot.formats import word

        return word.read(source.path)
    if kind == "pdf":
        from ratcot.formats import pdf

        return pdf.read(source.path, source.name, reading.notices)
    return decoding.read_document(source.path, encoding_of(source, found, reading))


def _folders(sources: Sequence[Source], reading: Reading) -> list[tuple[str | None, str | None]]:
    """The label and the split that each file's folders name. A folder around all the files is just their wrapping."""
    paths = [source.inner.parts[:-1] for source in sources]
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False))))
    named = []
    for source, path in zip(sources, paths, strict=True):
        split = next(filter(None, map(native.split_named, reversed(path[max(shared - 1, 0) :]))), None)
        own = [part for part in path[shared:] if not native.split_named(part)]
        known = [part for part in (source.origin, *path) if find_label(part, reading.labels)]
        label = own[0] if own and not set(own) & set(known) else known[-1] if known else None
        named.append((None if label and label.lower() in _NO_LABEL else label, split))
    return named

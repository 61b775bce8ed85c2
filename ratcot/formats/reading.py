"""Picks the reader for each file: its container by its first bytes and its name, then its layout by its columns."""

import re
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ratcot.core.errors import RatcotError, located
from ratcot.formats import archives, decoding, delimited, doccano, eraser, json_rows, label_studio, mturk, tables, texts
from ratcot.formats.archives import Source
from ratcot.formats.columns import header_score
from ratcot.formats.context import Found, Reading
from ratcot.formats.header import table_of
from ratcot.formats.records import Record, Refusal, Table

Bundle = list[Source]  # the files of one folder or archive, or all that were given singly

_BY_FORMAT = {"csv": "csv", "tsv": "csv", "json": "json", "jsonl": "json", "xlsx": "xlsx", "parquet": "parquet"}
_BY_FORMAT |= {kind: kind for kind in ("text", "lines", "paragraphs", "docx", "pdf")}
_BY_SUFFIX = {f".{name}": kind for name, kind in _BY_FORMAT.items() if name not in ("lines", "paragraphs")}
_BY_SUFFIX |= {".tab": "csv", ".ndjson": "json", ".xlsm": "xlsx", ".xls": "xlsx", ".txt": "text", ".md": "text"}
_UNREAD = {
    **dict.fromkeys((".ods", ".xlsb", ".numbers"), "Save it as .xlsx or CSV"),
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages", ".pptx", ".epub"), "Save it as .docx or plain text"),
    **dict.fromkeys((".html", ".htm", ".xml"), "Save it as plain text, CSV or JSON"),
    **dict.fromkeys((".7z", ".rar", ".zst"), "Unpack it, or pack it as ZIP or tar"),
}
_LEFT_OUT = "Files that hold no documents, left out"
_ABOUT = re.compile(r"(?i)(readme|licen[cs]e|copying|changelog|notice)(\.(txt|md|rst))?")


@contextmanager
def unpacked(paths: Sequence[Path]) -> Iterator[list[Bundle]]:
    """The files that the paths hold, for as long as the block lasts."""
    with tempfile.TemporaryDirectory(prefix="ratcot-") as scratch:
        bundles: list[Bundle] = []
        for number, path in enumerate(paths):
            Path(scratch, str(number)).mkdir()
            sources = archives.Unpacker(Path(scratch, str(number))).sources(path)
            if not sources:
                raise RatcotError(f"{path.name}: it holds no documents. Check that this is the right file.")
            if bundles and not sources[0].origin and not bundles[-1][0].origin:
                bundles[-1] += sources
            else:
                bundles.append(sources)
        yield bundles


def read(bundles: Sequence[Bundle], reading: Reading) -> Generator[Record | Refusal, None, None]:
    """Every record and refusal, in order. What makes a whole table unreadable is raised."""
    for bundle in bundles:
        with archives.opening(bundle[0].path):
            yield from _required(bundle[0].origin or bundle[0].name, _bundle(bundle, reading))
    for role, name in reading.options.columns:
        if name and (role, name) not in reading.used_columns:
            known = dict.fromkeys(repr(column) for found in reading.found for column in found.columns)
            raise RatcotError(f"No file has a column {name!r}. Choose the {role} from {', '.join(known):.400}.")


def _required(name: str, results: tables.Results) -> tables.Results:
    first = next(results, None)
    if first is None:
        raise RatcotError(f"{name}: it holds no documents. Check that this is the right file.")
    yield first
    yield from results


def _bundle(bundle: Bundle, reading: Reading) -> tables.Results:
    roots = eraser.roots(bundle) if reading.options.file_format in (None, "eraser") else set()
    if len(roots) > 1 or (not roots and reading.options.file_format == "eraser"):
        raise RatcotError(
            f"{bundle[0].origin or bundle[0].name}: it holds {len(roots) or 'no'} ERASER data sets. {eraser.LAYOUT}"
        )
    if roots:
        root = roots.pop()
        yield from eraser.read(bundle, root, reading)
        bundle = [source for source in bundle if not eraser.belongs(source, root)]
        for source in bundle if bundle and bundle[0].origin else ():
            reading.notices.count(_LEFT_OUT, source.name)
        bundle = [source for source in bundle if not source.origin]
    single = []
    for source in bundle:
        with located(source.name):
            kind = _kind(source, reading)
        if kind is None:
            reading.notices.count(_LEFT_OUT, source.name)
        elif kind in texts.KINDS:
            single.append((source, kind))
        else:
            results = _file(source, kind, reading)
            yield from results if source.origin else _required(source.name, results)
    if single:
        yield from texts.read(single, reading)


def _kind(source: Source, reading: Reading) -> str | None:
    """None for what a folder holds beside its documents."""
    suffix, asked = source.inner.suffix.lower(), _BY_FORMAT.get(reading.options.file_format or "")
    with source.path.open("rb") as stream:
        head = stream.read(1024)
    if source.origin and _ABOUT.fullmatch(source.inner.name):
        return None
    if suffix in _UNREAD and not asked:
        if source.origin:
            return None
        raise RatcotError(f"ratcot does not read {suffix} files. {_UNREAD[suffix]}.")
    if source.origin and suffix not in _BY_SUFFIX and re.fullmatch(r"\.[a-z][a-z0-9]{0,4}", suffix):
        return None
    if head.startswith(b"PK\x03\x04"):
        return _BY_SUFFIX[suffix] if suffix in (".docx", ".xlsx", ".xlsm") else archives.office_kind(source.path)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return "docx" if suffix == ".docx" else "xlsx"
    if head.startswith((b"PAR1\x15", b"%PDF-")):
        return "pdf" if head.startswith(b"%") else "parquet"
    kind = asked or _BY_SUFFIX.get(suffix)
    if asked or kind in ("json", "parquet", "docx", "pdf") or (kind == "xlsx" and suffix != ".xls"):
        return kind
    if source.origin and kind != "csv" and suffix != ".xls":
        return "text" if suffix in _BY_SUFFIX or b"\0" not in head else None
    encoding = decoding.detect_encoding(source.path, reading.options.encoding)
    with decoding.open_text(source.path, encoding) as text:
        start = text.read(1024)
    if re.match(r'\s*(\[\s*)?\{\s*"', start):
        return "json"
    if suffix == ".xls" and start.lstrip().startswith("<"):
        raise RatcotError("it is a web page or XML, though named like a workbook. Open it, and save it as .xlsx.")
    is_table = kind in ("csv", "xlsx") or reading.options.file_format or reading.options.separator
    return "csv" if is_table or delimited.has_header(source.path, encoding, reading) else "text"


def _file(source: Source, kind: str, reading: Reading) -> tables.Results:
    if kind in ("lines", "paragraphs"):
        with located(source.name):
            results = texts.split_into(source, kind, reading)
        yield from results
    elif kind == "xlsx":
        yield from _workbook(source, reading)
    elif kind == "parquet":
        from ratcot.formats import parquet

        reading.begin(Found(source.name, "Parquet"))
        yield from _layout(source, lambda: Table.of(source.name, parquet.read(source.path, source.name)), reading)
    else:
        found = reading.begin(Found(source.name, kind.upper()))
        with located(source.name):
            encoding = texts.encoding_of(source, found, reading)

        def table() -> Table:
            if kind == "csv":
                return delimited.read(source.path, encoding, found, reading)
            return Table.of(source.name, json_rows.read(source.path, encoding, source.name))

        yield from _layout(source, table, reading)


def _workbook(source: Source, reading: Reading) -> tables.Results:
    """Every sheet that names a column of texts or of annotators, else the first that is not empty."""
    from ratcot.formats import excel

    wanted = reading.options.sheet
    with excel.sheets(source.path, source.name) as sheets:
        if wanted is not None and wanted not in sheets:
            raise RatcotError(f"{source.name}: it has no sheet {wanted!r}. Choose from {', '.join(map(repr, sheets))}.")
        names = {title: f"{source.name}, sheet {title!r}" if len(sheets) > 1 else source.name for title in sheets}
        quiet = Reading(reading.options)  # what is above a header matters only on the sheets that are read
        heads = {title: table_of(names[title], sheets[title](), quiet) for title in sheets if wanted in (None, title)}
        filled = [title for title, table in heads.items() if table.sample]
        chosen = [title for title in filled if header_score(heads[title].columns, reading.options.column_names)]
        for title in filled:
            if title in (chosen or filled[:1]):
                reading.begin(Found(names[title], "Excel", sheets=list(sheets)))
                yield from _layout(source, partial(table_of, names[title], sheets[title](), reading), reading)
            else:
                reading.notices.count("Sheets that name no column of texts, left out (see --sheet)", names[title])


def _layout(source: Source, load: Callable[[], Table], reading: Reading) -> tables.Results:
    table, asked = load(), reading.options.file_format
    detect = asked is None or asked in _BY_FORMAT
    known = header_score(table.columns, reading.options.column_names) or label_studio.fits(table)
    if not table.sample:
        return (row for row in table.rows if isinstance(row, Refusal))
    if source.origin and table.typed and len(table.sample) == 1 and not known:
        reading.notices.count(_LEFT_OUT, source.name)  # such as a data set's description
        return iter(())
    if detect and {"annotation_id", "classification", "evidences"} <= set(table.columns):
        raise RatcotError(f"{table.name}: it is one part of an ERASER data set. {eraser.LAYOUT}")
    if (asked == "label-studio" and "annotator" not in table.columns) or (detect and label_studio.fits(table)):
        if not table.typed:
            raise RatcotError(f"{table.name}: it is not a Label Studio export. Export the project as JSON.")
        return label_studio.read(table, load, reading)
    if asked == "mturk" or (detect and mturk.fits(table)):
        return mturk.read(table, reading)
    if asked == "doccano" or (detect and doccano.fits(table)):
        return doccano.read(table, source.inner.stem, reading)
    return tables.read(table, reading)

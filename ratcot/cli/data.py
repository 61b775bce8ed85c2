"""Commands that put data in and take it out."""

import os
import sys
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ratcot.cli.arguments import StudyName
from ratcot.core.errors import RatcotError
from ratcot.core.settings import require_one_of
from ratcot.formats.reading import FORMATS
from ratcot.workspace.exporting import EXPORTS, export_lines
from ratcot.workspace.importing import import_files
from ratcot.workspace.studies import Workspace, get_study

Labels = Annotated[str | None, Option(metavar="A,B", help="A new study's labels.")]
Language = Annotated[str | None, Option(metavar="L", help="A new study's language, such as en.")]
_TABLE_SUFFIXES = ("csv", "tsv", "xlsx", "parquet")  # a file so named must not get JSON Lines unasked


def import_(
    name: StudyName,
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="CSV, JSON Lines or an ERASER archive.")],
    file_format: Annotated[
        str | None, Option("--format", help=f"One of {', '.join(FORMATS)}. Detected if left out.")
    ] = None,
    language: Language = None,
    labels: Labels = None,
) -> None:
    """Add documents, translations and annotations to a study, which is created if it is new."""
    if Path(name).suffix and os.path.isfile(name):  # noqa: PTH113  (Path.is_file raises on an overlong name)
        raise RatcotError(f"{name!r} is a file. Give the study's name first: ratcot import STUDY PATH...")
    names = None if labels is None else labels.split(",")
    print(import_files(Workspace(), name, paths, file_format=file_format, language=language, labels=names))


def export(
    name: StudyName,
    what: Annotated[str, Argument(metavar="WHAT", help=f"One of {', '.join(EXPORTS)}.")],
    file_format: Annotated[str | None, Option("--format", help="Only jsonl.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A file, in place of standard output.")] = None,
) -> None:
    """Write a study's data or results as JSON Lines."""
    suffix = output.suffix.lower()[1:] if output else ""
    require_one_of("export format", file_format or (suffix if suffix in _TABLE_SUFFIXES else "jsonl"), ["jsonl"])
    workspace = Workspace()
    with workspace.reading():
        rest = export_lines(workspace, get_study(workspace, name), what)
        lines = chain(list(islice(rest, 1)), rest)  # a refusal comes before the file is touched
        if output is None:
            sys.stdout.buffer.writelines(lines)
            sys.stdout.buffer.flush()
            return
        try:
            with output.open("wb") as file:
                file.writelines(lines)
        except OSError as error:
            raise RatcotError(f"Cannot write {output}: {error.strerror}. Choose another path.") from error

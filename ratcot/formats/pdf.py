"""The text layer of a PDF file."""

import logging
import unicodedata
from itertools import pairwise
from pathlib import Path

import pypdf

from ratcot.core.errors import RatcotError
from ratcot.formats import limits
from ratcot.formats.context import Notices

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it warns of every flaw that it works around


def read(path: Path, name: str, notices: Notices) -> str:
    pages, size = [], 0
    try:
        with path.open("rb") as stream:
            for page in pypdf.PdfReader(stream).pages:
                pages.append(_with_paragraphs(page.extract_text().strip()))
                size += len(pages[-1])
                limits.require_document_size(size)
    except RatcotError:
        raise
    except Exception as error:  # on a damaged file, pypdf raises nearly anything
        raise RatcotError(
            f"it is not a readable PDF file ({error!s:.100}). Save it again, without a password."
        ) from error
    if not any(pages):
        raise RatcotError("it has no text layer, as with a scan. Run it through text recognition (OCR) first.")
    for number, text in enumerate(pages, start=1):
        if not text:
            notices.count("PDF pages with no text layer, left out", f"{name}, page {number}")
    joined = "\n".join(filter(None, pages)).translate(_LIGATURES)
    return joined.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _with_paragraphs(page: str) -> str:
    """A PDF has only lines. One that stops well short, before a capital, ends a heading or a paragraph."""
    lines = page.split("\n")
    full = sorted(map(len, lines))[len(lines) * 3 // 4]
    ends = ["\n\n" if len(line) < 0.6 * full and after[:1].isupper() else "\n" for line, after in pairwise(lines)]
    return "".join(line + end for line, end in zip(lines, [*ends, ""], strict=True))

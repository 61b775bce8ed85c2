"""The text of a Word document, as it reads with all tracked changes accepted."""

from pathlib import Path
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import XMLParser

from ratcot.core.errors import RatcotError
from ratcot.formats import archives, limits

_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Settings, text that was moved or deleted, and the copy of a text box that older readers get.
_UNSEEN = {"pPr", "moveFrom", "del", "Fallback"}


def read(path: Path) -> str:
    """Paragraphs, also those in tables and text boxes, with a blank line between them."""
    body = _Body()
    try:
        with archives.open_zip(path) as zipped:
            name = "word/document2.xml" if "word/document2.xml" in zipped.namelist() else "word/document.xml"
            limits.require_file_size(zipped.getinfo(name).file_size)
            parser = XMLParser(target=body, forbid_dtd=True)
            for chunk in archives.xml_chunks(zipped, name):
                parser.feed(chunk)
            parser.close()
    except (*archives.DAMAGE, ParseError) as error:
        raise RatcotError(
            f"it is not a readable Word document ({error!s:.100}). Save it again as .docx, without a password."
        ) from error
    return "\n\n".join(body.paragraphs)


class _Body:
    def __init__(self) -> None:
        self.paragraphs: list[str] = []
        self._open: list[str] = []  # the elements around the one in hand
        self._unseen = self._size = 0
        self._pieces: list[list[str]] = [[]]  # of each open paragraph: a text box lies inside one

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition("}")[2]
        self._open.append(name)
        if len(self._open) > 10 * limits.JSON_DEPTH:
            raise ParseError("its elements are nested too deeply")
        self._unseen += name in _UNSEEN
        if name == "p":
            self._pieces.append([])
        self._add(_SIGNS.get(name, ""))

    def data(self, text: str) -> None:
        if self._open[-1:] == ["t"]:
            self._add(text)

    def end(self, tag: str) -> None:
        name = self._open.pop()
        self._unseen -= name in _UNSEEN
        if name == "p" and (paragraph := "".join(self._pieces.pop())).strip():
            self.paragraphs.append(paragraph)

    def close(self) -> None:
        pass

    def _add(self, text: str) -> None:
        if text and not self._unseen:
            self._size += len(text)
            limits.require_document_size(self._size)
            self._pieces[-1].append(text)

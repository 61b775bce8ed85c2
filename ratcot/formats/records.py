"""What a reader yields: one record for each row of a file."""

from dataclasses import dataclass

from ratcot.core.documents import Annotation, Document


@dataclass(frozen=True)
class Record:
    place: str  # such as "reviews.csv, row 14", for messages
    id: str
    document: Document | None  # None when the row only adds to a known document
    translation: tuple[str, ...] | None = None
    translator: str | None = None
    flagged: tuple[int, ...] = ()
    annotations: tuple[Annotation, ...] = ()

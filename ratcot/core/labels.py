"""Labels are strings. Spellings that differ only in case, spaces or a trailing `.0` are one label."""

import re
from collections.abc import Iterable, Sequence

from ratcot.core.errors import RatcotError


def _key(label: str) -> str:
    return re.sub(r"^(-?\d+)\.0+$", r"\1", " ".join(label.split()).casefold())


def distinct_labels(spellings: Iterable[str]) -> tuple[str, ...]:
    """Each label once, in its first spelling."""
    labels: dict[str, str] = {}
    for spelling in spellings:
        if spelling.strip():
            labels.setdefault(_key(spelling), spelling.strip())
    return tuple(labels.values())


def match_label(spelling: str, labels: Sequence[str]) -> str:
    if spelling in labels:
        return spelling
    for label in labels:
        if _key(label) == _key(spelling):
            return label
    raise RatcotError(f"label {spelling!r} is not one of {', '.join(labels)}. Use one of those.")

"""A study."""

import unicodedata
from dataclasses import dataclass

from ratcot.core.errors import RatcotError
from ratcot.core.rules import Rules

_LONGEST_NAME = 100
_LANGUAGE_NAMES = {
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "it": "Italian",
    "nl": "Dutch",
    "pt": "Portuguese",
    "ro": "Romanian",
}


@dataclass(frozen=True)
class Study:
    key: int
    name: str
    language: str
    target_language: str
    labels: tuple[str, ...]
    guidelines: str
    rules: Rules
    is_demo: bool

    @property
    def languages(self) -> tuple[str, str]:
        return self.language, self.target_language


@dataclass(frozen=True)
class StudyCounts:
    documents: int
    with_gold: int
    translated: int
    annotations: int
    simulated_annotations: int


def language_name(code: str) -> str:
    return _LANGUAGE_NAMES.get(code, code)


def checked_name(name: str, of: str) -> str:
    """The name of a study or an annotator, without the spaces around it."""
    name = name.strip()
    if not 0 < len(name) <= _LONGEST_NAME:
        raise RatcotError(f"Give the {of} a name of 1 to {_LONGEST_NAME} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise RatcotError(f"The {of}'s name {name!r} has a control character. Remove it.")
    return name

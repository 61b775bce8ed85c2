"""Sentences and words, as offsets in Unicode code points with the end exclusive."""

from collections.abc import Sequence

import regex
import sentencex

from ratcot.core.errors import RatcotError

Span = tuple[int, int]

_WORD = regex.compile(
    r"""
      (?i:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)['’](?=\p{L})  # an elision: l' in l'acteur
    | (?=[\p{Han}\p{Hiragana}])\X                             # scripts written without spaces
    | (?:\d+(?:[.,]\d+)+|[\w--[\p{Han}\p{Hiragana}]]+)        # a number or a run of letters
      (?:['’][\p{L}--\p{Han}]+)*                              # doesn't, aujourd'hui
    | (?=\S)\X                                                # punctuation, or one whole emoji
    """,
    regex.VERBOSE | regex.V1,
)
_TOKEN = regex.compile(r"\S(?:[^ \r\n]*\S)?")
_LINE = regex.compile(r"\S(?:[^\r\n]*\S)?")


def split_sentences(text: str, language: str) -> list[Span]:
    """Every character that is not white space falls in exactly one sentence."""
    spans = []
    for boundary in sentencex.get_sentence_boundaries(language, text):
        start, end = boundary["start_index"], boundary["end_index"]
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def split_lines(text: str) -> list[Span]:
    """The lines that are not blank, for text with one sentence a line."""
    return [match.span() for match in _LINE.finditer(text)]


def locate_sentences(text: str, sentences: Sequence[str]) -> list[Span]:
    """Find given sentences in their text, in order."""
    spans, position = [], 0
    for index, sentence in enumerate(sentences):
        start = text.find(sentence, position)
        if start < 0:
            raise RatcotError(
                f"sentence {index} ({sentence[:40]!r}) is not in 'text' after the sentence before it. "
                "Make them match, or give only one of 'text' and 'sentences'."
            )
        position = start + len(sentence)
        spans.append((start, position))
    return spans


def split_words(text: str, sentence: Span, *, tokenized: bool = False) -> list[Span]:
    """The words of one sentence. Text that is already `tokenized` is split at spaces only.

    A blank sentence is its own single word, so that attention always has somewhere to go.
    """
    pattern = _TOKEN if tokenized else _WORD
    return [match.span() for match in pattern.finditer(text, *sentence)] or [sentence]

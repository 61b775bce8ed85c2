"""Krippendorff's alpha, by NLTK: 1 is full agreement, and 0 is what chance would give."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from nltk.metrics.agreement import AnnotationTask

from ratcot.core.documents import Annotation

Judged = tuple[Annotation, int]  # with the number of sentences in its document


def label_alpha(answers: Sequence[Judged]) -> float | None:
    return _alpha((a.worker, a.document, a.label) for a, _ in answers)


def mark_alpha(answers: Sequence[Judged]) -> float | None:
    """Each sentence is an item, marked or not by those who were asked."""
    return _alpha(
        (a.worker, (a.document, sentence), sentence in a.rationale_sentences)
        for a, sentences in answers
        if a.rationale_sentences is not None
        for sentence in range(sentences)
    )


def _alpha(judgements: Iterable[tuple[str, Hashable, Hashable]]) -> float | None:
    """None where it is undefined: no item was judged twice, or only one value was ever given."""
    listed = list(judgements)
    counts = Counter(item for _, item, _ in listed)
    paired = [judgement for judgement in listed if counts[judgement[1]] > 1]
    return float(AnnotationTask(paired).alpha()) if len({value for *_, value in paired}) > 1 else None

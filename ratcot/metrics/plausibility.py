"""One document's attention against people's rationale.

AUPRC, average precision, token F1 and IOU F1 follow ERASER's scorer (DeYoung et al. 2020), odd cases included.
"""

from collections.abc import Sequence

import numpy as np

from ratcot.core.arrays import Bools, Floats, segment_sums
from ratcot.core.evaluation import Marked
from ratcot.core.learning import Attention
from ratcot.core.text import Span
from ratcot.metrics.rationales import spans_of, word_scores

Parts = dict[str, Sequence[float]]  # by measure. A measure that is undefined for the document is missing or NaN
_LEAST_OVERLAP = 0.5


def plausibility(attention: Attention, hard: Bools | None, people: Marked) -> Parts:
    words, parts = people.words, Parts()
    for level, truth, scores in (
        ("sentence", people.sentences, attention.sentences),
        ("word", words, word_scores(attention)),
    ):
        parts[f"{level}_ap"], parts[f"{level}_auprc"] = ([area] for area in precision_areas(truth, scores))
    if people.attention is not None:
        parts["sentence_l1"] = [float(np.abs(attention.sentences - people.attention.sentences).mean())]
    if people.attention is not None and people.by_word:
        lengths = attention.sentence_lengths
        gaps = segment_sums(np.abs(attention.words - people.attention.words), lengths) / lengths
        marked = segment_sums(people.attention.words, lengths) > 0
        parts["word_l1"], parts["word_l1_all"] = [gaps[marked].mean() if marked.any() else np.nan], [gaps.mean()]
    if hard is not None and (hard.any() or words.any()):
        parts["token_f1"] = [2 * (hard & words).sum() / (hard.sum() + words.sum())]
        parts["iou_f1"] = _span_precision_and_recall(spans_of(hard, attention.sentence_lengths), people.spans)
    return parts


def precision_areas(truth: Bools, scores: Floats) -> tuple[float, float]:
    """Average precision, which is NaN if all or none are true, and the trapezoid under the same curve.

    scikit-learn gives the same, but its checks of the input are too slow for every document of every network.
    """
    true = np.count_nonzero(truth)
    if not true:
        return np.nan, 0.5
    order = (-scores).argsort(kind="stable")
    ranked = scores[order]
    taken = np.concatenate([[True], ranked[1:] != ranked[:-1], [True]]).nonzero()[0]  # 0, then each end of a tie
    found = np.concatenate([[0], truth[order].cumsum()])[taken]
    precision, gains = np.concatenate([[1], found[1:] / taken[1:]]), (found[1:] - found[:-1]) / true
    trapezoid = gains @ (precision[1:] + precision[:-1]) / 2
    return np.nan if true == len(truth) else float(gains @ precision[1:]), float(trapezoid)


def attention_overlap(first: Floats, second: Floats) -> float:
    """The share of attention that two distributions put in the same place."""
    return float(np.minimum(first, second).sum())


def _span_precision_and_recall(predicted: Sequence[Span], true: Sequence[Span]) -> list[float]:
    hits = 0
    if predicted and true:
        ours, theirs = np.array(predicted)[:, None], np.array(true)[None]  # [predicted, true, 2]
        shared = np.minimum(ours[..., 1], theirs[..., 1]) - np.maximum(ours[..., 0], theirs[..., 0])
        joined = np.maximum(ours[..., 1], theirs[..., 1]) - np.minimum(ours[..., 0], theirs[..., 0])
        hits = int((shared >= _LEAST_OVERLAP * joined).any(axis=1).sum())
    return [hits / len(spans) if spans else np.nan for spans in (predicted, true)]

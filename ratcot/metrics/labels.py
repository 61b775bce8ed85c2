"""Scores for predicted labels."""

from collections.abc import Sequence

from sklearn.metrics import f1_score


def macro_f1(truth: Sequence[str], predicted: Sequence[str]) -> float:
    """From 0 to 1, over the labels that are true or predicted at least once."""
    return float(f1_score(truth, predicted, average="macro", zero_division=0))

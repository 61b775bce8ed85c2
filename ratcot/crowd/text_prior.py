"""Priors from the text that never hand a document's own votes back to it."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ratcot.core.arrays import Bools, Floats, owners
from ratcot.core.progress import part_of
from ratcot.crowd.lemmas import EDGE
from ratcot.crowd.text_model import NewTextModel, TextEvidence
from ratcot.crowd.votes import Votes

FOLDS = 5


def out_of_fold(
    votes: Votes, new_model: NewTextModel, target: TextEvidence, report: Callable[[float], None]
) -> TextEvidence:
    """Each document as read by a network that was trained on the other folds."""
    annotated = votes.labels.answered()
    fold = np.empty(len(annotated), dtype=int)
    for part in (annotated, ~annotated):
        fold[part] = np.random.default_rng(0).permutation(int(part.sum())) % FOLDS
    labels, importance = np.empty_like(target.labels), np.empty_like(target.importance)
    for number in range(FOLDS):
        model = new_model(number)
        others = np.flatnonzero(annotated & (fold != number))
        model.fit(others, target, part_of(report, number / FOLDS, 1 / FOLDS))
        text = model.predict(np.flatnonzero(fold == number))
        labels[fold == number] = text.labels
        importance[fold[owners(votes.lengths)] == number] = text.importance
    return TextEvidence(labels, importance)


def calibrate(predicted: Floats, target: Floats, known: Bools) -> Floats:
    """Rescale predictions, [items, values], to fit the posterior of the `known` items.

    One slope says how far to trust the text. Where the text says nothing, it falls to zero and
    only the base rates remain.
    """
    evidence = np.log(np.maximum(predicted, EDGE))
    seen, wanted = evidence[known], target[known]

    def loss(parameters: Floats) -> tuple[float, Floats]:
        fitted = log_softmax(parameters[0] * seen + parameters[1:], axis=1)
        error = np.exp(fitted) - wanted
        gradient = np.concatenate([[(error * seen).sum()], error.sum(axis=0)])
        # A unit Gaussian prior keeps a handful of items from giving an infinite slope.
        return float(parameters @ parameters / 2 - (wanted * fitted).sum()), gradient + parameters

    values = predicted.shape[1]
    best = minimize(loss, np.zeros(1 + values), jac=True, bounds=[(0, None)] + [(None, None)] * values).x
    return softmax(best[0] * evidence + best[1:], axis=1)

"""How workers answer, as log odds that a crowd shares and that each worker departs from.

Habits are a column of 1 + K + K² numbers: skill, which favours the true value; a lean towards each value, whatever
the truth; and a quirk for each answer to each truth. Skill alone is MARTA's one coin, and all three together
are Dawid and Skene's confusion matrix. Values come first in every array here, because NumPy is slow along a short
last axis.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ratcot.core.arrays import Floats, Ints
from ratcot.crowd.votes import Answers

CLARITY = (1.0, 0.1)  # the share of their discernment that workers keep on a plain item, and on a hard one


def kinds(values: int) -> Ints:
    """For each habit, 0 if it is the skill, 1 if a lean and 2 if a quirk."""
    return np.repeat([0, 1, 2], [1, values, values**2])


def log_odds(habits: Floats, values: int) -> Floats:
    """[habits, workers] to [answer, truth, workers]"""
    odds = habits[1 + values :].reshape(values, values, -1) + habits[1 : 1 + values, None]
    odds[np.arange(values), np.arange(values)] += habits[0]
    return odds


def by_habit(gradient: Floats) -> Floats:
    """The transpose of `log_odds`, which carries a gradient back to the habits."""
    return np.vstack([np.trace(gradient), gradient.sum(axis=1), gradient.reshape(-1, gradient.shape[2])])


def normalize(scores: Floats) -> tuple[Floats, Floats]:
    """The softmax along the first axis, and the log of what it divided by."""
    top = scores.max(axis=0)
    weights = np.exp(scores - top)
    total = weights.sum(axis=0)
    return weights / total, np.log(total) + top


@dataclass(frozen=True, eq=False)
class Expectation:
    posterior: Floats  # [levels of clarity, truth, items]
    log_likelihood: float
    gradient: Floats  # of the log likelihood, by the log odds: [answer, truth, workers]


class Likelihood:
    """The E-step for one set of answers, as products with a sparse matrix."""

    def __init__(self, answers: Answers) -> None:
        cell = (answers.value.astype(np.int64) * answers.workers + answers.worker).astype(np.int32)
        shape = answers.items, answers.values * answers.workers
        self._given = csr_array((np.ones(len(cell)), (answers.item.astype(np.int32), cell)), shape)

    def expect(self, odds: Floats, log_prior: Floats) -> Expectation:
        """From `log_odds`, and a prior of [levels, truth, items] with the first level of `CLARITY` or both."""
        values, joint, confusions = len(odds), log_prior.copy(), []
        for level, clarity in enumerate(CLARITY[: len(joint)]):
            blurred = _blur(odds, clarity)
            confusion, total = normalize(blurred)
            confusions.append(confusion)
            for truth in range(values):
                joint[level, truth] += self._given @ (blurred[:, truth] - total[truth]).ravel()
        flat, total = normalize(joint.reshape(-1, joint.shape[2]))
        posterior, gradient = flat.reshape(joint.shape), np.zeros_like(odds)
        for share, confusion, clarity in zip(posterior, confusions, CLARITY, strict=False):
            counts = np.stack([(row @ self._given).reshape(values, -1) for row in share], axis=1)
            gradient += _blur(counts - counts.sum(axis=0) * confusion, clarity)
        return Expectation(posterior, float(total.sum()), gradient)


def _blur(odds: Floats, clarity: float) -> Floats:
    """Moves each truth's log odds towards their mean. It is its own transpose."""
    return odds if clarity == 1 else clarity * odds + (1 - clarity) * odds.mean(axis=1, keepdims=True)

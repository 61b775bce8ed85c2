"""The default MARTA. docs/methods.md lists how it departs from the paper, and why."""

from collections.abc import Callable

import numpy as np
from scipy.special import digamma, softmax

from ratcot.core.arrays import Floats
from ratcot.core.progress import part_of
from ratcot.crowd import lemmas
from ratcot.crowd.confusion import answer_likelihood, confusion_counts
from ratcot.crowd.convergence import has_settled, settle
from ratcot.crowd.text_model import NewTextModel, TextEvidence
from ratcot.crowd.text_prior import calibrate, out_of_fold
from ratcot.crowd.votes import Answers, Estimate, Votes

_M_STEPS = 2
_LEAST_DOCUMENTS = 10  # with fewer annotated documents the folds teach a network nothing
# Pseudo-counts, [answer, truth]: people leave nearly all other sentences, and mark most rationales.
_MARK_PRIOR = np.array([[19.0, 4.0], [1.0, 6.0]])


def marta(votes: Votes, new_model: NewTextModel, report: Callable[[float], None]) -> Estimate:
    annotated, asked = votes.labels.answered(), votes.marks.answered()
    marking_rate = (votes.marks.value.sum() + 0.5) / (len(votes.marks.value) + 1)
    even = np.full((len(votes.documents), len(votes.label_names)), 1 / len(votes.label_names))
    estimate = _expect(votes, TextEvidence(even, np.full(votes.marks.items, marking_rate)))
    for step in range(_M_STEPS if annotated.sum() >= _LEAST_DOCUMENTS else 0):
        target = TextEvidence(estimate.labels, np.where(asked, estimate.importance, np.nan))
        text = out_of_fold(votes, new_model, target, part_of(report, step / _M_STEPS, 1 / _M_STEPS))
        labels = calibrate(text.labels, estimate.labels, annotated)
        importance = calibrate(lemmas.both_values(text.importance), lemmas.both_values(estimate.importance), asked)
        estimate = _expect(votes, TextEvidence(labels, importance[:, 1]))
    return estimate


def _expect(votes: Votes, prior: TextEvidence) -> Estimate:
    """The E-step, run until it settles. Labels and marks have their own reliabilities."""

    def reliability(labels: Floats) -> Floats:
        return lemmas.RELIABILITY_PRIOR + lemmas.agreement(labels, votes.labels)

    labels, label_trace = settle(
        lambda labels: lemmas.label_posterior(prior.labels, votes.labels, reliability(labels)),
        votes.labels.shares(),
    )
    importance, mark_trace = settle(
        lambda importance: _importance_posterior(prior.importance, votes.marks, importance),
        votes.mark_shares(),
    )
    counts = _mark_counts(importance, votes.marks)
    rates = np.column_stack([counts[:, truth, truth] / counts[:, :, truth].sum(axis=1) for truth in (1, 0)])
    trace = max(label_trace, mark_trace, key=len)
    converged = has_settled(label_trace) and has_settled(mark_trace)
    return Estimate(labels, importance, reliability(labels), trace, converged, rates)


def _mark_counts(importance: Floats, marks: Answers) -> Floats:
    return _MARK_PRIOR + confusion_counts(lemmas.both_values(importance), marks)


def _importance_posterior(prior: Floats, marks: Answers, importance: Floats) -> Floats:
    """Lemma 2 with a sensitivity and a specificity for each worker, so that marking nothing earns no trust."""
    counts = _mark_counts(importance, marks)
    likelihood = answer_likelihood(digamma(counts) - digamma(counts.sum(axis=1, keepdims=True)), marks)
    return softmax(np.log(np.maximum(lemmas.both_values(prior), lemmas.EDGE)) + likelihood, axis=1)[:, 1]

"""Methods that read no text. Both score a sentence by the share of annotators who marked it."""

import numpy as np
from scipy.special import softmax

from ratcot.core.arrays import Floats
from ratcot.crowd.confusion import answer_likelihood, confusion_counts
from ratcot.crowd.convergence import has_settled, settle
from ratcot.crowd.lemmas import agreement
from ratcot.crowd.votes import Estimate, Votes

_SMOOTHING = 0.01  # added to each cell of a confusion matrix, so that no answer is impossible


def majority(votes: Votes) -> Estimate:
    shares = votes.labels.shares()
    winners = shares == shares.max(axis=1, keepdims=True)
    right_and_wrong = agreement(winners / winners.sum(axis=1, keepdims=True), votes.labels)
    return Estimate(shares, votes.mark_shares(), 1 + right_and_wrong)


def dawid_skene(votes: Votes) -> Estimate:
    """Dawid and Skene 1979: a confusion matrix for each worker, fitted by EM from the majority vote."""
    answers, answered = votes.labels, votes.labels.answered()

    def update(labels: Floats) -> Floats:
        counts = confusion_counts(labels, answers) + _SMOOTHING
        prior = labels[answered].sum(axis=0) + _SMOOTHING
        confusion = counts / counts.sum(axis=1, keepdims=True)
        return softmax(np.log(prior) + answer_likelihood(np.log(confusion), answers), axis=1)

    labels, trace = settle(update, answers.shares())
    return Estimate(labels, votes.mark_shares(), 1 + agreement(labels, answers), trace, has_settled(trace))

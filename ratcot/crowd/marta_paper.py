"""MARTA as published: the three lemmas and the network take turns."""

from collections.abc import Callable

import numpy as np

from ratcot.core.progress import part_of
from ratcot.crowd import lemmas
from ratcot.crowd.text_model import NewTextModel, TextEvidence
from ratcot.crowd.votes import Estimate, Votes

_MOST_ITERATIONS = 15
_TOLERANCE = 5e-3  # on the mean change: a network trained by minibatches never stands quite still


def marta_paper(votes: Votes, new_model: NewTextModel, report: Callable[[float], None]) -> Estimate:
    model, everything = new_model(0), np.arange(len(votes.documents))
    annotated, asked = np.flatnonzero(votes.labels.answered()), votes.marks.answered()
    labels, importance = votes.labels.shares(), votes.mark_shares()
    reliability = lemmas.reliability_posterior(labels, votes.labels, importance, votes.marks)
    trace: list[float] = []
    converged = False
    while len(trace) < _MOST_ITERATIONS and not converged:
        target = TextEvidence(labels, np.where(asked, importance, np.nan))
        model.fit(annotated, target, part_of(report, len(trace) / _MOST_ITERATIONS, 1 / _MOST_ITERATIONS))
        text, before = model.predict(everything), (labels, importance)
        labels = lemmas.label_posterior(text.labels, votes.labels, reliability)
        importance = lemmas.importance_posterior(text.importance, votes.marks, reliability)
        reliability = lemmas.reliability_posterior(labels, votes.labels, importance, votes.marks)
        changes = np.abs(labels - before[0]), np.abs(importance - before[1])
        trace.append(float(max(change.max() for change in changes)))
        converged = all(change.mean() < _TOLERANCE for change in changes)
    return Estimate(labels, importance, reliability, trace, converged)

"""The two halves of EM for workers described by confusion matrices."""

import numpy as np

from ratcot.core.arrays import Floats
from ratcot.crowd.votes import Answers


def confusion_counts(posterior: Floats, answers: Answers) -> Floats:
    """[workers, answer, truth]: how often each worker is expected to have given each answer to each truth."""
    cell, cells = answers.worker * answers.values + answers.value, answers.workers * answers.values
    columns = [np.bincount(cell, truth[answers.item], cells) for truth in posterior.T]
    return np.column_stack(columns).reshape(answers.workers, answers.values, -1).astype(np.float64)


def answer_likelihood(log_confusion: Floats, answers: Answers) -> Floats:
    """[items, truth]: the log chance of an item's answers under each truth."""
    by_truth = np.moveaxis(log_confusion, 2, 0)
    return np.column_stack(
        [np.bincount(answers.item, table[answers.worker, answers.value], answers.items) for table in by_truth]
    )

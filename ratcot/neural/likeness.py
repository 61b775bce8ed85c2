"""How like the other side of its pair each word is. The first sentence is one side, and the rest the other."""

import numpy as np
import torch
from torch import Tensor

from ratcot.core.arrays import Floats, segments, starts
from ratcot.neural.batches import Batch
from ratcot.neural.ragged import Segments

LIKENESSES = 3


def likeness(batch: Batch) -> Floats:
    """[words, 3]: the cosine with the closest word of the other side, its square, and the cosine with their mean.

    All are zero in a text of one sentence.
    """
    firsts = batch.sentences.lengths[starts(batch.documents.lengths)]
    lengths = np.column_stack([firsts, batch.word_counts - firsts]).ravel()  # [sides]
    rows = _unit(batch.words_on_cpu)
    means = _unit(Segments(lengths, rows.device).sum(rows)).numpy()
    sides = segments(rows.numpy(), lengths)
    closest: list[Floats] = []
    overall: list[Floats] = []
    for first, second, first_mean, second_mean in zip(sides[::2], sides[1::2], means[::2], means[1::2], strict=True):
        cosines = first @ second.T
        closest += [cosines.max(axis=1), cosines.max(axis=0)] if len(second) else [np.zeros(len(first), np.float32)]
        overall += [first @ second_mean, second @ first_mean]
    nearest = np.concatenate(closest)
    return np.column_stack([nearest, nearest**2, np.concatenate(overall)])


def _unit(rows: Tensor) -> Tensor:
    return torch.nn.functional.normalize(rows, dim=1)

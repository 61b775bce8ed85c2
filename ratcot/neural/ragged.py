"""Torch operations on ragged sequences, held as flat rows and the length of each sequence."""

import numpy as np
import torch
from torch import Tensor, nn

from ratcot.core.arrays import Ints, owners, starts


class Segments:
    """Says which rows belong together: the words of a sentence, or the sentences of a document."""

    def __init__(self, lengths: Ints, device: torch.device) -> None:
        self.lengths = lengths  # [segments], each at least 1
        self._owners = torch.from_numpy(owners(lengths)).to(device)  # [rows]
        self.sizes = torch.from_numpy(lengths.astype(np.float32)).to(device)

    def sum(self, rows: Tensor) -> Tensor:
        """[rows, ...] to [segments, ...]"""
        return rows.new_zeros(len(self.lengths), *rows.shape[1:]).index_add(0, self._owners, rows)

    def mean(self, values: Tensor) -> Tensor:
        """[rows] to [segments]"""
        return self.sum(values) / self.sizes

    def spread(self, values: Tensor) -> Tensor:
        """[segments, ...] to [rows, ...]"""
        return values.index_select(0, self._owners)

    def softmax(self, scores: Tensor) -> Tensor:
        """[rows] to [rows], summing to one within each segment."""
        tops = scores.new_full((len(self.lengths),), -torch.inf)
        tops = tops.scatter_reduce(0, self._owners, scores.detach(), "amax")
        weights = torch.exp(scores - self.spread(tops))
        return weights / self.spread(self.sum(weights))


class Bidirectional(nn.Module):
    """A recurrent network each way, with their states joined.

    Sequences of like length are padded together, always after their last real row in the direction
    of reading, so padding reaches no state that is kept. Torch's packed sequences give the same
    result, but their backward pass on a CPU grows with the square of the length.
    """

    def __init__(self, cell: type[nn.GRU] | type[nn.LSTM], features: int, units: int) -> None:
        super().__init__()
        self.onward = cell(features, units)
        self.back = cell(features, units)

    def forward(self, rows: Tensor, segments: Segments) -> Tensor:
        """[rows, features] to [rows, 2 × units]"""
        directions = (
            self._read(self.onward, rows, segments, False),
            self._read(self.back, rows, segments, True),
        )
        return torch.cat(directions, dim=1)

    @staticmethod
    def _read(cell: nn.Module, rows: Tensor, segments: Segments, backwards: bool) -> Tensor:
        firsts, groups = starts(segments.lengths), np.ceil(np.log2(np.maximum(segments.lengths, 16)))
        places = np.empty(len(rows), dtype=np.int64)  # of each row among the padded states
        states, offset = [], 0
        for group in np.unique(groups):
            first, length = firsts[groups == group], segments.lengths[groups == group]
            steps = np.arange(length.max())[:, None]
            real = steps < length  # [steps, sequences]
            index = first + np.where(real, length - 1 - steps if backwards else steps, 0)
            padded = rows.index_select(0, torch.from_numpy(index.ravel()).to(rows.device))
            states.append(cell(padded.view(*index.shape, -1))[0].flatten(0, 1))
            places[index[real]] = offset + np.flatnonzero(real)
            offset += real.size
        return torch.cat(states).index_select(0, torch.from_numpy(places).to(rows.device))

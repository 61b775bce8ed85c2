"""A bidirectional GRU over ragged rows, faster on a CPU than torch's own on padded ones."""

import numpy as np
import torch
from torch import Tensor

from ratcot.core.arrays import Ints, starts
from ratcot.neural.ragged import Bidirectional, Segments


class BidirectionalGru(Bidirectional):
    """No row is padded, all inputs are projected in one product, and both directions step together."""

    def __init__(self, features: int, units: int) -> None:
        super().__init__(torch.nn.GRU, features, units)

    def forward(self, rows: Tensor, segments: Segments) -> Tensor:
        if rows.is_cuda:  # cuDNN's fused kernel beats a loop
            return super().forward(rows, segments)
        into, into_bias, back, back_bias = (
            torch.stack([getattr(cell, f"{name}_l0") for cell in (self.onward, self.back)])
            for name in ("weight_ih", "bias_ih", "weight_hh", "bias_hh")
        )
        units = back.shape[2]
        order, sizes = _by_step(segments.lengths)
        inputs = torch.addmm(into_bias.flatten(), rows, into.flatten(0, 1).T).view(-1, 3 * units)
        inputs = inputs.index_select(0, torch.from_numpy(order).to(rows.device))  # [2 × rows, 3 × units]
        state, states = rows.new_zeros(2, sizes[0], units), []
        for size, step in zip(sizes, inputs.split([2 * size for size in sizes]), strict=True):
            state = state[:, :size]  # [directions, sequences that are this long, units]
            gates, new = step.view(2, size, -1).split(2 * units, dim=2)
            old_gates, old = torch.baddbmm(back_bias[:, None], state, back.mT).split(2 * units, dim=2)
            reset, update = torch.sigmoid(gates + old_gates).chunk(2, dim=2)
            state = torch.lerp(torch.tanh(torch.addcmul(new, reset, old)), state, update)
            states.append(state.flatten(0, 1))
        places = torch.from_numpy(np.argsort(order)).to(rows.device)
        return torch.cat(states).index_select(0, places).view(len(rows), 2 * units)


def _by_step(lengths: Ints) -> tuple[Ints, list[int]]:
    """The order of reading, as 2 × row + direction, and how many sequences each step holds. The longest come first."""
    longest_first = np.argsort(-lengths, kind="stable")
    firsts, lengths = starts(lengths)[longest_first], lengths[longest_first]
    sizes = np.searchsorted(-lengths, -np.arange(lengths[0])).tolist()
    order = [
        part
        for step, size in enumerate(sizes)
        for part in (2 * (firsts[:size] + step), 2 * (firsts[:size] + lengths[:size] - 1 - step) + 1)
    ]
    return np.concatenate(order).astype(np.int64), sizes

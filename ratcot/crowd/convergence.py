"""Repeats an update until its posterior stops moving."""

from collections.abc import Callable

import numpy as np

from ratcot.core.arrays import Floats

TOLERANCE = 1e-4
_MOST_ITERATIONS = 500


def settle(update: Callable[[Floats], Floats], posterior: Floats) -> tuple[Floats, list[float]]:
    """The last posterior, and the largest change that each iteration made."""
    trace: list[float] = []
    while len(trace) < _MOST_ITERATIONS and not has_settled(trace):
        before, posterior = posterior, update(posterior)
        trace.append(float(np.abs(posterior - before).max()))
    return posterior, trace


def has_settled(trace: list[float]) -> bool:
    return bool(trace) and trace[-1] < TOLERANCE

"""Repeatable random numbers for weights, dropout and batch order."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch


@contextmanager
def seeded(device: torch.device, *seeds: int) -> Iterator[np.random.Generator]:
    """Random numbers that depend on `seeds` alone, whatever ran before."""
    random = np.random.default_rng(seeds)
    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        torch.manual_seed(int(random.integers(2**62)))
        yield random

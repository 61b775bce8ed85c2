"""When a document has annotations enough."""

from ratcot.core.arrays import Bools, Floats, Ints


def is_confident(probabilities: Floats, annotations: Ints, threshold: float) -> Bools:
    """[documents]. However sure the network is, one person reads each document: only people give rationales."""
    return (annotations > 0) & (probabilities.max(axis=1) >= threshold)

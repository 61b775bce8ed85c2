"""What MARTA asks of its network. Documents are named by their index in `Votes`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ratcot.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class TextEvidence:
    labels: Floats  # θ, [documents, labels]
    importance: Floats  # a, [sentences]. In a training target, NaN where it is unknown


class TextModel(Protocol):
    def fit(self, documents: Ints, target: TextEvidence, report: Callable[[float], None]) -> None:
        """Train on these documents. `target` covers all documents, and `report` gets the share done."""

    def predict(self, documents: Ints) -> TextEvidence:
        """For these documents only, in their order."""


NewTextModel = Callable[[int], TextModel]  # from a seed

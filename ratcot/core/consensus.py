"""What inference concludes from a crowd's annotations."""

from dataclasses import dataclass

import numpy as np

from ratcot.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class DocumentConsensus:
    probabilities: dict[str, float]  # by label
    sentence_scores: Floats  # [sentences], each sentence's chance of being a rationale
    annotations: int

    @property
    def confidence(self) -> float:
        return max(self.probabilities.values())

    @property
    def label(self) -> str | None:
        """The most probable label, or None for a tie."""
        top = self.confidence
        best = [label for label, chance in self.probabilities.items() if np.isclose(chance, top, rtol=1e-9)]
        return best[0] if len(best) == 1 else None

    @property
    def verdict(self) -> str:
        """The label, or why there is none."""
        return self.label or ("(tie)" if self.annotations else "(no votes)")


@dataclass(frozen=True)
class Reliability:
    """A Beta posterior over how often an annotator is right."""

    right: float
    wrong: float

    @property
    def mean(self) -> float:
        return self.right / (self.right + self.wrong)


@dataclass(frozen=True)
class WorkerConsensus:
    annotations: int
    reliability: Reliability
    sensitivity: float | None = None  # the share of rationale sentences that they mark
    specificity: float | None = None  # the share of other sentences that they leave


@dataclass(frozen=True)
class Consensus:
    method: str
    documents: dict[str, DocumentConsensus]  # by id
    workers: dict[str, WorkerConsensus]  # by name
    trace: tuple[float, ...]  # the largest change of a posterior in each iteration
    converged: bool


@dataclass(frozen=True)
class Inference:
    """The record of a stored consensus."""

    key: int
    method: str
    encoder: str | None
    iterations: int
    converged: bool
    newer_annotations: int  # how many came in after it

"""The record of a training experiment."""

from dataclasses import dataclass
from typing import Any

from ratcot.core.documents import Document
from ratcot.core.jobs import JobState
from ratcot.core.learning import Alignment, Prediction


@dataclass(frozen=True)
class Run:
    key: int
    number: int  # within its study, from 1
    state: JobState
    settings: dict[str, Any]  # the request, the preset's values, model revisions, device and data hash
    notices: tuple[str, ...]
    created: float


@dataclass(frozen=True)
class Checkpoint:
    """Names one trained network of a run."""

    arm: str
    language: str
    seed: int
    round: int


@dataclass(frozen=True)
class Score:
    checkpoint: Checkpoint
    split: str
    f1: float
    selected: bool  # validation chose this round


@dataclass(frozen=True, eq=False)
class RunDocument:
    """A document as a run saw it."""

    document: Document
    alignment: Alignment
    split: str
    label: str | None  # what it was scored against, in the validation and test splits


@dataclass(frozen=True, eq=False)
class StoredPrediction:
    checkpoint: Checkpoint
    prediction: Prediction
    selected: bool
    pseudo_label: str | None  # what the other view taught for this document in this round

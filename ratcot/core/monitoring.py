"""How a collection stands."""

from dataclasses import dataclass

from ratcot.core.people import Annotator


@dataclass(frozen=True)
class Work:
    """One annotator's current annotations, summed up. A share is None where there is nothing to take it of."""

    annotator: Annotator
    skipped: int = 0
    seconds: float = 0  # with the practice
    median_seconds: float | None = None
    gold_answers: int = 0  # to documents with a gold label, the hidden checks among them
    gold_accuracy: float | None = None
    marked_share: float | None = None


@dataclass(frozen=True)
class Collected:
    """Of the documents in the queue, so without practice documents and gold checks."""

    by_answers: dict[int, int]  # how many documents have that many answers that count
    complete: int  # documents that collect no more
    answers: int
    missing: int  # answers still wanted. In adaptive mode, at most
    active: int  # annotators who answered lately
    answers_a_minute: float | None

    @property
    def documents(self) -> int:
        return sum(self.by_answers.values())

    @property
    def share_done(self) -> float:
        return self.answers / (self.answers + self.missing) if self.answers else 0.0

    @property
    def minutes_left(self) -> float | None:
        return self.missing / self.answers_a_minute if self.answers_a_minute else None


@dataclass(frozen=True)
class Agreement:
    labels: float | None
    marks: float | None
    documents: int  # that it was measured on
    is_sample: bool  # of the most recently annotated


@dataclass(frozen=True)
class Remark:
    """A comment, or the reason for a skip."""

    worker: str
    document: str
    text: str
    created: float

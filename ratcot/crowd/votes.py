"""A crowd's annotations as sparse arrays: one entry for each vote and for each sentence judged."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ratcot.core.arrays import Bools, Floats, Ints, segments, starts
from ratcot.core.consensus import Consensus, DocumentConsensus, Reliability, WorkerConsensus
from ratcot.core.documents import Annotation
from ratcot.core.errors import RatcotError

NO_ANNOTATIONS = "There are no annotations yet. Invite an annotator, or import a file that has annotations."


@dataclass(frozen=True, eq=False)
class Answers:
    """Who said what about which item. Items are documents for labels, and sentences for marks."""

    item: Ints
    worker: Ints
    value: Ints  # a label's index; for marks, 1 if marked and 0 if not
    items: int
    workers: int
    values: int

    def tally(self, weights: Floats | None = None) -> Floats:
        """[items, values]: how often each value was given, or with what total weight."""
        cells = np.bincount(self.item * self.values + self.value, weights, self.items * self.values)
        return cells.reshape(self.items, self.values).astype(np.float64)

    def shares(self) -> Floats:
        """[items, values]: each value's share of the answers, and even shares where there are none."""
        counts = self.tally() + ~self.answered()[:, None]
        return counts / counts.sum(axis=1, keepdims=True)

    def answered(self) -> Bools:
        return np.bincount(self.item, minlength=self.items) > 0

    def by_worker(self, weights: Floats | None = None) -> Floats:
        return np.bincount(self.worker, weights, self.workers).astype(np.float64)


@dataclass(frozen=True, eq=False)
class Estimate:
    """What every method concludes."""

    labels: Floats  # q(z), [documents, labels]
    importance: Floats  # q(α), [sentences]
    reliability: Floats  # [workers, 2]: the Beta parameters m and n
    trace: Sequence[float] = ()
    converged: bool = True
    mark_rates: Floats | None = None  # [workers, 2]: sensitivity and specificity


@dataclass(frozen=True, eq=False)
class Votes:
    documents: Sequence[str]
    workers: Sequence[str]
    label_names: Sequence[str]
    lengths: Ints  # [documents], in sentences
    labels: Answers  # A
    marks: Answers  # B, only where that worker did that document and was asked for rationales

    @classmethod
    def collect(
        cls, sentence_counts: Mapping[str, int], annotations: Iterable[Annotation], label_names: Sequence[str]
    ) -> Self:
        """Annotations of other documents are left out."""
        documents = {identifier: index for index, identifier in enumerate(sentence_counts)}
        kept = [annotation for annotation in annotations if annotation.document in documents]
        if not kept:
            raise RatcotError(NO_ANNOTATIONS)
        workers = {name: index for index, name in enumerate(sorted({a.worker for a in kept}))}
        lengths = np.array(list(sentence_counts.values()))
        document = np.array([documents[a.document] for a in kept])
        worker = np.array([workers[a.worker] for a in kept])
        label = np.array([label_names.index(a.label) for a in kept])

        judged = lengths[document] * np.array([a.rationale_sentences is not None for a in kept])
        firsts = starts(judged)
        sentence = np.arange(judged.sum()) + np.repeat(starts(lengths)[document] - firsts, judged)
        marked = np.zeros(len(sentence), dtype=np.int8)
        marked[[first + i for first, a in zip(firsts, kept, strict=True) for i in a.rationale_sentences or ()]] = 1
        return cls(
            list(documents),
            list(workers),
            label_names,
            lengths,
            Answers(document, worker, label, len(documents), len(workers), len(label_names)),
            Answers(sentence, np.repeat(worker, judged), marked, int(lengths.sum()), len(workers), 2),
        )

    def mark_shares(self) -> Floats:
        """[sentences]: the share of those asked who marked it, and 0 where no one was asked."""
        return self.marks.shares()[:, 1] * self.marks.answered()

    def consensus(self, method: str, estimate: Estimate) -> Consensus:
        counts = np.bincount(self.labels.item, minlength=len(self.documents)).tolist()
        importance = segments(estimate.importance, self.lengths)
        documents = {
            identifier: DocumentConsensus(dict(zip(self.label_names, row, strict=True)), scores, count)
            for identifier, row, scores, count in zip(
                self.documents, estimate.labels.tolist(), importance, counts, strict=True
            )
        }
        votes, asked, rates = self.labels.by_worker(), self.marks.by_worker() > 0, estimate.mark_rates
        workers = {
            name: WorkerConsensus(
                int(votes[index]),
                Reliability(*estimate.reliability[index].tolist()),
                *(rates[index].tolist() if rates is not None and asked[index] else ()),
            )
            for index, name in enumerate(self.workers)
        }
        return Consensus(method, documents, workers, tuple(estimate.trace), estimate.converged)

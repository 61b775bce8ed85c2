"""Scores each trained network, and stores what the pages need of it as soon as it exists."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ratcot.core.learning import Example
from ratcot.core.runs import Checkpoint, Teaching
from ratcot.core.settings import COTRAINING_ARMS
from ratcot.cotraining.rounds import Trained
from ratcot.metrics.labels import macro_f1
from ratcot.neural.learner import HanLearner
from ratcot.store import predictions, runs
from ratcot.worker.context import JobContext


class Recorder:
    def __init__(
        self,
        context: JobContext,
        run: int,
        splits: Mapping[str, str],
        examples: Mapping[str, Example],
        rounds: int,
    ) -> None:
        self._workspace, self._study, self._run = context.workspace, context.study, run
        self._splits, self._examples, self._rounds = splits, examples, rounds
        self._best: dict[tuple[str, int, int], tuple[float, Trained]] = {}

    def record(self, seed: int, trained: Trained) -> None:
        """Every round keeps the validation, test and pseudo-labelled documents."""
        checkpoint = self._checkpoint(seed, trained)
        taught = {example.document: example for example in trained.taught}
        predicted = trained.learner.predict([i for i, split in self._splits.items() if split != "train" or i in taught])
        f1 = self._f1({prediction.document: prediction.label for prediction in predicted})
        with self._workspace.writing():
            runs.add_checkpoint(self._workspace, self._run, checkpoint, f1, self._teaching(trained))
            predictions.add(self._workspace, self._study, self._run, checkpoint, predicted, taught)

        line = (trained.arm, trained.view, seed)
        if line not in self._best or f1["val"] >= self._best[line][0]:  # a tie goes to the later round
            self._best[line] = f1["val"], trained
        if trained.arm not in COTRAINING_ARMS or trained.round == self._rounds:
            self._select(seed, self._best.pop(line)[1])

    def record_rival(self, checkpoint: Checkpoint, labels: Mapping[str, str]) -> None:
        """`labels` are its answers for the validation and test documents."""
        tested = {identifier: label for identifier, label in labels.items() if self._splits[identifier] == "test"}
        with self._workspace.writing():
            runs.add_checkpoint(self._workspace, self._run, checkpoint, self._f1(labels))
            runs.select(self._workspace, self._run, checkpoint)
            predictions.add_rival_labels(self._workspace, self._study, self._run, checkpoint, tested)

    def _teaching(self, trained: Trained) -> Teaching | None:
        if trained.disagreement is None:
            return None
        counts = Counter(example.label for example in trained.taught)
        right = [e.label == self._examples[e.document].label for e in trained.taught if e.document in self._examples]
        return Teaching([counts[label] for label in self._study.labels], trained.disagreement, len(right), sum(right))

    def _f1(self, labels: Mapping[str, str]) -> dict[str, float]:
        f1 = {}
        for split in ("val", "test"):
            scored = [i for i in labels if self._splits[i] == split and i in self._examples]
            f1[split] = macro_f1([self._examples[i].label for i in scored], [labels[i] for i in scored])
        return f1

    def _select(self, seed: int, trained: Trained) -> None:
        """The round that validation chose also keeps its network, and the remaining documents."""
        checkpoint = self._checkpoint(seed, trained)
        taught = {example.document for example in trained.taught}
        rest: Sequence[str] = [i for i, split in self._splits.items() if split == "train" and i not in taught]
        predicted = trained.learner.predict(rest)
        assert isinstance(trained.learner, HanLearner)
        trained.learner.save(runs.network_file(self._workspace, self._study, self._run, checkpoint))
        with self._workspace.writing():
            predictions.add(self._workspace, self._study, self._run, checkpoint, predicted, {})
            runs.select(self._workspace, self._run, checkpoint)

    def _checkpoint(self, seed: int, trained: Trained) -> Checkpoint:
        return Checkpoint(trained.arm, self._study.languages[trained.view], seed, trained.round)

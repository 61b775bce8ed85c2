"""The arms of an experiment: Algorithm 1 of the paper, and the two baselines beside it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ratcot.core.learning import Alignment, Example, Learner
from ratcot.core.presets import RoundSettings
from ratcot.core.progress import part_of
from ratcot.core.settings import COTRAINING_ARMS
from ratcot.cotraining.projection import project
from ratcot.cotraining.selection import round_size
from ratcot.cotraining.teaching import disagreement, exchange

SOURCE, TARGET = 0, 1
VIEWS = (SOURCE, TARGET)


@dataclass(frozen=True)
class Data:
    """All that training may see. It holds no test document, and the pool's labels reach only the full arm."""

    labelled: Sequence[Example]  # any attention in it is over the source view
    pool: Sequence[str]
    withheld: Sequence[Example]  # the pool's own labels, where it has some
    validation: Sequence[Example]
    alignments: Mapping[str, Alignment]


@dataclass(frozen=True)
class Trained:
    """One view's network after one round. Nothing trains `learner` further."""

    arm: str
    view: int
    round: int
    learner: Learner
    taught: Sequence[Example] = ()  # what the other view sent for this round
    disagreement: float | None = None  # between the views on the pool, before this round


class Experiment:
    """One seed. `report` gets the share of its work that is done."""

    def __init__(
        self,
        data: Data,
        new_learner: Callable[[int], Learner],
        arms: Collection[str],
        settings: RoundSettings,
        report: Callable[[float], None],
    ) -> None:
        self._data, self._new_learner, self._arms, self._settings = data, new_learner, arms, settings
        self._report, self._done, self._size = report, 0.0, self._examples_in_all()

    def _examples_in_all(self) -> int:
        labelled = len(self._data.labelled)
        rounds = sum(labelled + self._count(number) for number in range(1, self._settings.count + 1))
        size = rounds * sum(arm in self._arms for arm in COTRAINING_ARMS)
        size += labelled * any(arm != "full" for arm in self._arms)
        size += (labelled + len(self._data.withheld)) * ("full" in self._arms)
        return size * len(VIEWS)

    def run(self) -> Iterator[Trained]:
        """Both co-training arms start from the same partial networks, which are their round 0."""
        data = self._data
        if any(arm != "full" for arm in self._arms):
            partial = [self._fit(self._new_learner(view), self._in_view(data.labelled, view)) for view in VIEWS]
            if "partial" in self._arms:
                yield from (Trained("partial", view, 0, partial[view]) for view in VIEWS)
            for arm in COTRAINING_ARMS:
                if arm in self._arms:
                    yield from self._cotrain(arm, partial)
        if "full" in self._arms:
            for view in VIEWS:
                examples = self._in_view([*data.labelled, *data.withheld], view)
                yield Trained("full", view, 0, self._fit(self._new_learner(view), examples))

    def _cotrain(self, arm: str, partial: Sequence[Learner]) -> Iterator[Trained]:
        learners, data = list(partial), self._data
        yield from (Trained(arm, view, 0, learners[view]) for view in VIEWS)
        for number in range(1, self._settings.count + 1):
            # The pool stays whole and each round's lessons replace the last, so nothing counts twice.
            # Both teachers speak before either student learns.
            opinions = [learner.predict(data.pool) for learner in learners]
            lessons = exchange(opinions, data.labelled, data.alignments, self._settings, number, arm == "rationalized")
            for view in VIEWS:
                examples = self._in_view(data.labelled, view) + lessons[view]
                learners[view] = self._fit(learners[view].copy(), examples)
                yield Trained(arm, view, number, learners[view], lessons[view], disagreement(opinions))

    def _count(self, number: int) -> int:
        return round_size(self._settings.share, len(self._data.pool), number)

    def _in_view(self, examples: Sequence[Example], view: int) -> list[Example]:
        return [
            Example(e.document, e.label, e.weight, project(e.attention, self._data.alignments[e.document]))
            if e.attention and view == TARGET
            else e
            for e in examples
        ]

    def _fit(self, learner: Learner, examples: Sequence[Example]) -> Learner:
        share = len(examples) / self._size
        learner.fit(examples, self._data.validation, part_of(self._report, self._done, share))
        self._done += share
        return learner

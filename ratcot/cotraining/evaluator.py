"""Measures a run, one test document at a time."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from ratcot.core.arrays import Bools, Ints
from ratcot.core.documents import Annotation
from ratcot.core.evaluation import (
    ANNOTATOR,
    ANNOTATOR_AGAINST_OTHERS,
    RANDOM,
    UNIFORM,
    Confusion,
    Coverage,
    Cut,
    Erased,
    Evaluation,
    Marked,
    Point,
    at_random,
)
from ratcot.core.learning import Attention
from ratcot.core.runs import Checkpoint, RunDocument, StoredPrediction
from ratcot.cotraining.references import crowd_reference, in_translation, marks_of, references_of, whole_sentences
from ratcot.metrics.bootstrap import Tally
from ratcot.metrics.plausibility import Parts, attention_overlap, plausibility, precision_areas
from ratcot.metrics.rationales import hard_rationale, random_attention, uniform_attention

_RANDOM_SEEDS = 3


@dataclass(frozen=True, eq=False)
class Tested:
    """All that is stored about one labelled test document."""

    seen: RunDocument
    predictions: Sequence[StoredPrediction]  # of every round
    rivals: Mapping[Checkpoint, str]  # their labels
    erased: Mapping[Checkpoint, Erased]
    annotations: Sequence[Annotation]


class Evaluator:
    def __init__(self, labels: Sequence[str], documents: int, cut: Cut, *, has_gold: bool) -> None:
        """`has_gold` if any test document has a gold rationale. ERASER then takes the others to have an empty one."""
        self._labels, self._documents, self._cut, self._has_gold = list(labels), documents, cut, has_gold
        self._tally, self._added = Tally(documents), 0
        self._points: dict[tuple[Any, ...], list[float]] = defaultdict(list)
        self._confusions: dict[tuple[str, str, int], Ints] = defaultdict(lambda: np.zeros((len(labels),) * 2, int))
        self._covered: Counter[str] = Counter()
        self._by_word: set[str] = set()

    def add(self, tested: Tested) -> None:
        document = tested.seen.document
        self._add_labels(tested)
        self._add_faithfulness(tested)
        self._add_views(tested)
        references = references_of(document, tested.annotations)
        self._covered.update(references.keys())
        self._by_word |= {name for name, marked in references.items() if marked.by_word}
        if self._has_gold:
            references.setdefault("gold", Marked((), document.source.sentence_lengths, False))
        marks = marks_of(tested.annotations, document.source.sentence_count)
        for name, source in references.items():
            in_views = source, in_translation(source, tested.seen.alignment)
            for view, people in zip(document.views(), in_views, strict=True):
                self._add_networks(tested, name, view.language, people)
                self._add_baselines(name, view.language, people, marks)
        self._added += 1

    def result(self) -> Evaluation:
        return Evaluation(
            self._labels,
            self._documents,
            self._cut,
            {
                name: Coverage(self._covered[name], name in self._by_word)
                for name in sorted(self._covered, reverse=True)
            },
            list(self._tally.figures()),
            [Point(*key, value=fmean(values)) for key, values in self._points.items()],  # type: ignore[misc]
            [Confusion(*key, counts.tolist()) for key, counts in self._confusions.items()],
        )

    def _add_labels(self, tested: Tested) -> None:
        given = {stored.checkpoint: stored.prediction.label for stored in tested.predictions if stored.selected}
        true, one_hot = self._labels.index(tested.seen.label or ""), np.eye(len(self._labels))
        for checkpoint, label in (given | dict(tested.rivals)).items():
            truth, predicted = one_hot[true], one_hot[self._labels.index(label)]
            self._count({"f1": [*(truth * predicted), *(truth + predicted)]}, None, checkpoint)
            if checkpoint in given:
                self._confusions[checkpoint.arm, checkpoint.language, checkpoint.seed][true, predicted.argmax()] += 1

    def _add_faithfulness(self, tested: Tested) -> None:
        for stored in tested.predictions:
            if erased := tested.erased.get(checkpoint := stored.checkpoint):
                label, whole = stored.prediction.label, stored.prediction.confidence
                for system, without, alone in (
                    (checkpoint.arm, erased.without, erased.alone),
                    (at_random(checkpoint.arm), erased.without_random, erased.alone_random),
                ):
                    parts: Parts = {
                        "comprehensiveness": [whole - without[label]],
                        "sufficiency": [whole - alone[label]],
                    }
                    self._tally.add(parts, self._added, None, checkpoint.language, system, checkpoint.seed)

    def _add_views(self, tested: Tested) -> None:
        pairs = defaultdict(list)
        for stored in tested.predictions:
            pairs[stored.checkpoint.arm, stored.checkpoint.seed, stored.checkpoint.round].append(stored.prediction)
        random = np.random.default_rng(self._added)
        for line, (first, *second) in pairs.items():
            for other in second:
                ours, theirs = first.attention.sentences, other.attention.sentences
                self._points["labels", None, None, *line].append(float(first.label == other.label))
                self._points["attention", None, None, *line].append(attention_overlap(ours, theirs))
                shuffled = attention_overlap(ours, random.permutation(theirs))
                self._points["attention", None, None, RANDOM, 0, 0].append(shuffled)

    def _add_networks(self, tested: Tested, reference: str, language: str, people: Marked) -> None:
        sentences = people.sentences
        for stored in tested.predictions:
            checkpoint, attention = stored.checkpoint, stored.prediction.attention
            if checkpoint.language == language:
                precision = precision_areas(sentences, attention.sentences)[0]
                self._plot(precision, reference, language, checkpoint.arm, checkpoint.seed, checkpoint.round)
                if stored.selected:
                    self._count(self._score(attention, people), reference, checkpoint)

    def _add_baselines(self, reference: str, language: str, people: Marked, marks: Bools) -> None:
        lengths, random = people.sentence_lengths, np.random.default_rng(self._added)
        rows = {UNIFORM: [plausibility(uniform_attention(lengths), None, people)]}
        rows[RANDOM] = [self._score(random_attention(lengths, random), people) for _ in range(_RANDOM_SEEDS)]
        if reference == "gold":
            rows[ANNOTATOR] = [_score_marks(own, people) for own in marks]
        if len(marks) > 1:
            others = (crowd_reference(np.delete(marks, index, axis=0), lengths) for index in range(len(marks)))
            rows[ANNOTATOR_AGAINST_OTHERS] = [_score_marks(own, r) for own, r in zip(marks, others, strict=True) if r]
        for system, scored in rows.items():
            parts = _mean_parts(scored)
            self._tally.add(parts, self._added, reference, language, system)
            if system != RANDOM and "sentence_ap" in parts:
                self._plot(parts["sentence_ap"][0], reference, language, system, 0, 0)

    def _score(self, attention: Attention, people: Marked) -> Parts:
        return plausibility(attention, hard_rationale(attention, self._cut), people)

    def _count(self, parts: Parts, reference: str | None, checkpoint: Checkpoint) -> None:
        self._tally.add(parts, self._added, reference, checkpoint.language, checkpoint.arm, checkpoint.seed)

    def _plot(self, precision: float, *line: object) -> None:
        if math.isfinite(precision):
            self._points["people", *line].append(precision)


def _score_marks(own: Bools, people: Marked) -> Parts:
    """An annotator's marks as attention. One who marked nothing attends to all alike."""
    marked = whole_sentences(own, people.sentence_lengths)
    even = uniform_attention(people.sentence_lengths)
    sentences = marked.attention.sentences if marked.attention else even.sentences
    return plausibility(Attention(sentences, even.words, even.sentence_lengths), marked.words, people)


def _mean_parts(scored: Sequence[Parts]) -> Parts:
    values = defaultdict(list)
    for parts in scored:
        for measure, row in parts.items():
            values[measure].append(row)
    return {measure: list(map(_mean_of_known, zip(*rows, strict=True))) for measure, rows in values.items()}


def _mean_of_known(values: Sequence[float]) -> float:
    known = list(filter(math.isfinite, values))
    return fmean(known) if known else math.nan

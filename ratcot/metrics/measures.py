"""The measures: what each means, and how the means of its parts over documents give its value."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ratcot.core.arrays import Floats

Group = Literal["labels", "plausibility", "faithfulness"]


def _mean(parts: Floats) -> Floats:
    return parts[:, 0]


def _harmonic(parts: Floats) -> Floats:
    precision, recall = parts.T
    return 2 * precision * recall / np.maximum(precision + recall, 1e-300)


def _macro_f1(parts: Floats) -> Floats:
    """The parts are, for each label, how often it is rightly predicted, and then how often true or predicted."""
    right, named = np.split(parts, 2, axis=1)
    return (2 * right / np.maximum(named, 1e-300)).sum(axis=1) / (named > 0).sum(axis=1)


@dataclass(frozen=True)
class Measure:
    group: Group
    title: str
    meaning: str
    needs_words: bool = False  # it says little where people marked whole sentences
    lower_is_better: bool = False
    in_points: bool = False  # shown times 100
    combine: Callable[[Floats], Floats] = _mean  # [draws, parts] to [draws]

    def shown(self, value: float, sign: str = "") -> str:
        text = f"{100 * value:{sign}z.1f}" if self.in_points else f"{value:{sign}z.3f}"
        return text.replace("-", "−")

    def with_spread(self, value: float, spread: float | None) -> str:
        return self.shown(value) if spread is None else f"{self.shown(value)} ± {self.shown(spread)}"


MEASURES = {
    "f1": Measure(
        "labels",
        "Macro F1",
        "How well the labels are predicted, with every label counting equally, from 0 to 100.",
        in_points=True,
        combine=_macro_f1,
    ),
    "sentence_ap": Measure(
        "plausibility",
        "Sentence AP",
        "Average precision: 1 if every sentence that people marked has more attention than every other.",
    ),
    "sentence_l1": Measure(
        "plausibility",
        "L′S",
        "The mean gap between a sentence's attention and people's, in hundredths; lower is closer.",
        lower_is_better=True,
        in_points=True,
    ),
    "sentence_auprc": Measure(
        "plausibility",
        "Sentence AUPRC",
        "ERASER's area under precision and recall for sentences, which flatters ties such as uniform attention.",
    ),
    "word_ap": Measure(
        "plausibility",
        "Word AP",
        "Average precision: 1 if every word that people marked has more attention than every other.",
        needs_words=True,
    ),
    "word_l1": Measure(
        "plausibility",
        "L′W",
        "The mean gap between a word's attention and people's within marked sentences, in hundredths; lower is closer.",
        needs_words=True,
        lower_is_better=True,
        in_points=True,
    ),
    "word_l1_all": Measure(
        "plausibility",
        "L′W, all sentences",
        "The same gap with unmarked sentences scored against zeros, which mostly measures how short sentences are.",
        needs_words=True,
        lower_is_better=True,
        in_points=True,
    ),
    "word_auprc": Measure(
        "plausibility",
        "Word AUPRC",
        "ERASER's area under precision and recall for words, which flatters ties such as uniform attention.",
        needs_words=True,
    ),
    "token_f1": Measure(
        "plausibility",
        "Token F1",
        "How far the words of the model's hard rationale and of people's are the same, from 0 to 1.",
    ),
    "iou_f1": Measure(
        "plausibility",
        "IOU F1",
        "How many whole spans of the model's hard rationale and of people's overlap by at least half, from 0 to 1.",
        combine=_harmonic,
    ),
    "comprehensiveness": Measure(
        "faithfulness",
        "Comprehensiveness",
        "How far the predicted label's probability falls without the rationale; higher means that it was needed.",
    ),
    "sufficiency": Measure(
        "faithfulness",
        "Sufficiency",
        "How far that probability falls with the rationale alone; lower means that it was enough.",
        lower_is_better=True,
    ),
}

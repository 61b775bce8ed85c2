"""L = L_task + γ L_sent + β L_doc, for a batch that may reach the device in parts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from torch import Tensor

from ratcot.core.arrays import segment_sums
from ratcot.core.learning import Attention, Example
from ratcot.core.presets import FitSettings
from ratcot.neural.batches import Batch, Output
from ratcot.neural.ragged import Segments


def label_weights(examples: Sequence[Example], fit: FitSettings) -> dict[str, float]:
    counts = Counter(example.label for example in examples)
    even = len(examples) / len(counts)
    return {label: even / count if fit.balance_classes else 1.0 for label, count in counts.items()}


class Loss:
    """Of one batch of `examples`. The losses of its parts add up to it, however it is cut."""

    def __init__(self, examples: Sequence[Example], weights: dict[str, float], fit: FitSettings) -> None:
        self._weights, self._size = weights, len(examples)
        taught = [example.attention for example in examples if example.attention]
        sentences = sum(np.count_nonzero(segment_sums(target.words, target.sentence_lengths)) for target in taught)
        self._word_weight = fit.word_agreement_weight / max(1, sentences)
        self._sentence_weight = fit.sentence_agreement_weight / max(1, len(taught))

    def of_part(self, examples: Sequence[Example], batch: Batch, known: Tensor, output: Output) -> Tensor:
        """`known` [documents, labels] are the chances to learn."""
        weights = batch.floats([[example.weight * self._weights[example.label] for example in examples]])
        loss = -(weights * (known[:, None] * output.heads.log_softmax(dim=2)).sum(dim=(1, 2))).sum() / self._size
        if not any(example.attention for example in examples):
            return loss
        targets = [
            example.attention or Attention(np.zeros(len(lengths)), np.zeros(lengths.sum()), lengths)
            for example, lengths in zip(examples, (text.sentence_lengths for text in batch.texts), strict=True)
        ]
        words = distance(output.word_attention, batch.floats([t.words for t in targets]), batch.sentences)
        sentences = distance(output.sentence_attention, batch.floats([t.sentences for t in targets]), batch.documents)
        return loss + self._word_weight * words + self._sentence_weight * sentences


def distance(attention: Tensor, target: Tensor, segments: Segments) -> Tensor:
    """L1 as a mean within each segment, summed over those that have a target. One of all zeros is none."""
    return (segments.mean((attention - target).abs()) * (segments.sum(target) > 0)).sum()

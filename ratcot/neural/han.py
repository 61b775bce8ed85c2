"""The paper's hierarchical attention network (Yang et al. 2016)."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from ratcot.core.learning import EncodedText
from ratcot.core.presets import FitSettings
from ratcot.neural.batches import Batch, Output
from ratcot.neural.devices import mixed_precision
from ratcot.neural.gru import BidirectionalGru
from ratcot.neural.ragged import Segments

_UNITS = 50  # a direction
_ATTENTION_SIZE = 100


class _Level(nn.Module):
    """Words to sentences (equations 1 to 3), or sentences to documents (4 to 6)."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.context = BidirectionalGru(features, _UNITS)
        self.project = nn.Linear(2 * _UNITS, _ATTENTION_SIZE)
        self.query = nn.Linear(_ATTENTION_SIZE, 1, bias=False)

    def forward(self, rows: Tensor, segments: Segments) -> tuple[Tensor, Tensor]:
        states = self.context(rows, segments)  # [rows, 2 × units]
        with mixed_precision(rows.device):
            scores = self.query(torch.tanh(self.project(states)))
        attention = segments.softmax(scores.float().squeeze(1))  # [rows]
        return segments.sum(attention[:, None] * states), attention  # [segments, 2 × units]


class RecurrentHan(nn.Module):
    def __init__(self, features: int, labels: int, fit: FitSettings) -> None:
        super().__init__()
        self._fit = fit
        self.word_level = _Level(features)
        self.sentence_level = _Level(2 * _UNITS)
        self.classify = nn.Linear(2 * _UNITS, labels)

    def adapt(self, sample: Iterable[EncodedText]) -> None:
        """It reads word vectors as they are."""

    def optimizers(self, examples: int) -> list[torch.optim.Optimizer]:
        fit = self._fit
        return [torch.optim.Adam(self.parameters(), fit.learning_rate, weight_decay=fit.weight_decay / examples)]

    def shift(self, offsets: Tensor) -> None:
        """Add these to the labels' logits from now on."""
        self.classify.bias.data += offsets

    def forward(self, batch: Batch, known: Tensor | None = None) -> Output:
        sentences, word_attention = self.word_level(batch.words, batch.sentences)
        documents, sentence_attention = self.sentence_level(sentences, batch.documents)
        logits = self.classify(documents)
        return Output(logits, logits[:, None], sentence_attention, word_attention)

"""MARTA's network as published (Arous et al. 2021): a label for each sentence, and attention that weighs them."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ratcot.core.arrays import Floats, Ints, segments
from ratcot.crowd.text_model import TextEvidence
from ratcot.neural.ragged import Bidirectional, Segments
from ratcot.neural.seeding import seeded

_UNITS = 32
_BATCH = 50
_EPOCHS = 20
_LEAST_STEPS = 150  # so that a small study still trains
_LEARNING_RATE = 1e-3
_PATIENCE = 3
_EDGE = 1e-6
_SEED = 0


class _Network(nn.Module):
    def __init__(self, features: int, labels: int) -> None:
        super().__init__()
        self.classify = nn.Linear(features, labels)
        self.context = Bidirectional(nn.LSTM, features, _UNITS)
        self.score = nn.Sequential(nn.Linear(2 * _UNITS, _UNITS), nn.Tanh(), nn.Linear(_UNITS, 1))

    def forward(self, sentences: Tensor, documents: Segments) -> tuple[Tensor, Tensor]:
        """Label probabilities [documents, labels], and attention [sentences]."""
        attention = documents.softmax(self.score(self.context(sentences, documents)).squeeze(1))
        return documents.sum(attention[:, None] * self.classify(sentences).softmax(dim=1)), attention


class SentenceNetwork:
    """A `TextModel` over each document's sentence vectors, [sentences, features]. Importance is attention."""

    def __init__(self, vectors: Sequence[Floats], labels: int, device: torch.device) -> None:
        self._vectors, self._device = vectors, device
        self._lengths = np.array([len(document) for document in vectors])
        self._random = np.random.default_rng(_SEED)
        with seeded(_SEED):
            self._network = _Network(vectors[0].shape[1], labels).to(device)

    def fit(self, documents: Ints, target: TextEvidence, report: Callable[[float], None]) -> None:
        """The M-step: two cross-entropies of equal weight, on q(z) and q(α)."""
        optimizer = torch.optim.Adam(self._network.parameters(), _LEARNING_RATE)
        importance = segments(target.importance, self._lengths)
        epochs = max(_EPOCHS, _LEAST_STEPS // -(-len(documents) // _BATCH))
        best, best_epoch = np.inf, 0
        for epoch in range(epochs):
            total = 0.0
            for batch in self._batches(self._random.permutation(documents)):
                optimizer.zero_grad()
                loss = self._loss(batch, target.labels[batch], np.concatenate([importance[i] for i in batch]))
                loss.backward()
                optimizer.step()
                total += loss.item() * len(batch) / len(documents)
            report((epoch + 1) / epochs)
            # There is no gold to validate on, so it stops early when the loss stops falling.
            if total < best - 1e-3:
                best, best_epoch = total, epoch
            elif epoch - best_epoch >= _PATIENCE:
                break

    @torch.no_grad()
    def predict(self, documents: Ints) -> TextEvidence:
        labels, importance = zip(*map(self._forward, self._batches(documents)), strict=True)
        return TextEvidence(*(torch.cat(parts).cpu().double().numpy() for parts in (labels, importance)))

    @staticmethod
    def _batches(documents: Ints) -> list[Ints]:
        return [documents[first : first + _BATCH] for first in range(0, len(documents), _BATCH)]

    def _tensor(self, values: Floats) -> Tensor:
        return torch.from_numpy(values.astype(np.float32)).to(self._device)

    def _forward(self, batch: Ints) -> tuple[Tensor, Tensor]:
        sentences = self._tensor(np.concatenate([self._vectors[index] for index in batch]))
        labels, attention = self._network(sentences, Segments(self._lengths[batch], self._device))
        return labels.clamp(min=_EDGE), attention.clamp(_EDGE, 1 - _EDGE)

    def _loss(self, batch: Ints, label_target: Floats, importance_target: Floats) -> Tensor:
        labels, importance = self._forward(batch)
        known = self._tensor(np.isfinite(importance_target).astype(np.float32))
        target = self._tensor(np.nan_to_num(importance_target))
        sentence_loss = nn.functional.binary_cross_entropy(importance, target, known, reduction="sum")
        label_loss = -(self._tensor(label_target) * labels.log()).sum(dim=1).mean()
        return label_loss + sentence_loss / known.sum().clamp(min=1)

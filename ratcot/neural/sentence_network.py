"""MARTA's network as published (Arous et al. 2021): a label for each sentence, and attention that weighs them."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from ratcot.core.arrays import Floats, Ints, segments
from ratcot.crowd.text_model import TextEvidence
from ratcot.neural.devices import BatchLimit, mixed_precision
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
        states = self.context(sentences, documents)
        with mixed_precision(sentences.device):
            scores, labels = self.score(states), self.classify(sentences)
        attention = documents.softmax(scores.float().squeeze(1))
        return documents.sum(attention[:, None] * labels.float().softmax(dim=1)), attention


class SentenceNetwork:
    """A `TextModel` over each document's sentence vectors, [sentences, features]. Importance is attention."""

    def __init__(self, vectors: Sequence[Floats], labels: int, device: torch.device) -> None:
        self._vectors, self._device = vectors, device
        self._lengths = np.array([len(document) for document in vectors])
        # In documents. A step always learns from the published batch, if need be in parts.
        self._learning, self._reading = BatchLimit(_BATCH), BatchLimit(_BATCH if device.type == "cpu" else 1024)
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
            for batch in _batches(self._random.permutation(documents), _BATCH):
                loss = self._learning.attempt(partial(self._backward, batch, target.labels, importance))
                optimizer.step()
                total += loss * len(batch) / len(documents)
            report((epoch + 1) / epochs)
            # There is no gold to validate on, so it stops early when the loss stops falling.
            if total < best - 1e-3:
                best, best_epoch = total, epoch
            elif epoch - best_epoch >= _PATIENCE:
                break

    @torch.no_grad()
    def predict(self, documents: Ints) -> TextEvidence:
        def read(size: int) -> TextEvidence:
            labels, importance = zip(*map(self._forward, _batches(documents, size)), strict=True)
            return TextEvidence(*(torch.cat(parts).cpu().double().numpy() for parts in (labels, importance)))

        return self._reading.attempt(read)

    def _tensor(self, values: Floats) -> Tensor:
        return torch.from_numpy(values.astype(np.float32)).to(self._device)

    def _forward(self, batch: Ints) -> tuple[Tensor, Tensor]:
        sentences = self._tensor(np.concatenate([self._vectors[index] for index in batch]))
        labels, attention = self._network(sentences, Segments(self._lengths[batch], self._device))
        return labels.clamp(min=_EDGE), attention.clamp(_EDGE, 1 - _EDGE)

    def _backward(self, batch: Ints, label_targets: Floats, importance_targets: list[Floats], size: int) -> float:
        """Leaves the gradient of the batch's loss, summed over parts of that `size`, and returns the loss."""
        self._network.zero_grad()
        marked, total = max(1, sum(int(np.isfinite(importance_targets[index]).sum()) for index in batch)), 0.0
        for part in _batches(batch, size):
            labels, importance = self._forward(part)
            wanted = np.concatenate([importance_targets[index] for index in part])
            target, known = self._tensor(np.nan_to_num(wanted)), self._tensor(np.isfinite(wanted).astype(np.float32))
            sentence_loss = nn.functional.binary_cross_entropy(importance, target, known, reduction="sum")
            label_loss = -(self._tensor(label_targets[part]) * labels.log()).sum()
            loss = label_loss / len(batch) + sentence_loss / marked
            loss.backward()
            total += loss.item()
        return total


def _batches(documents: Ints, size: int) -> list[Ints]:
    return [documents[first : first + size] for first in range(0, len(documents), size)]

"""Trains a hierarchical attention network on one view."""

import copy
import math
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from ratcot.core.arrays import Floats, segments
from ratcot.core.errors import RatcotError
from ratcot.core.learning import Attention, EncodedText, Example, Prediction
from ratcot.core.presets import FitSettings, NetworkName
from ratcot.metrics.labels import macro_f1
from ratcot.neural.han import NETWORKS, Batch, agreement_loss
from ratcot.neural.ragged import Segments
from ratcot.neural.seeding import seeded

VectorSource = Callable[[str], EncodedText]  # by a document's id
_ADAPTING_DOCUMENTS = 64


class HanLearner:
    def __init__(
        self,
        vectors: VectorSource,
        features: int,
        labels: Sequence[str],
        network: NetworkName,
        fit: FitSettings,
        device: torch.device,
        seed: int,
    ) -> None:
        self._vectors, self._labels, self._fit, self._device = vectors, tuple(labels), fit, device
        self._seed, self._fits = seed, 0
        with seeded(seed):
            self._network = NETWORKS[network](features, len(labels)).to(device)

    def fit(self, examples: Sequence[Example], validation: Sequence[Example], report: Callable[[float], None]) -> None:
        fit, network = self._fit, self._network
        if not self._fits:
            sample = examples[:: math.ceil(len(examples) / _ADAPTING_DOCUMENTS)]
            network.adapt(self._batch([example.document for example in sample]))
        self._fits += 1
        optimizer = torch.optim.Adam(network.parameters(), fit.learning_rate, weight_decay=fit.weight_decay)
        class_weights = self._class_weights(examples)
        batches = math.ceil(len(examples) / fit.batch_size)
        epochs = max(fit.epochs, math.ceil(fit.least_steps / batches))
        random = np.random.default_rng([self._seed, self._fits])
        best, best_epoch, best_state = (-math.inf, -math.inf), 0, None
        for epoch in range(epochs):
            order = random.permutation(len(examples))
            for number in range(batches):
                share = (epoch + number / batches) / epochs
                if not fit.patience:
                    optimizer.param_groups[0]["lr"] = fit.learning_rate * (1 - share)
                optimizer.zero_grad()
                batch = [examples[index] for index in order[number * fit.batch_size :][: fit.batch_size]]
                self._loss(batch, class_weights).backward()
                optimizer.step()
                report(share)
            if fit.patience:
                score = self._validate(validation)
                if score > best:
                    best, best_epoch, best_state = score, epoch, self._state()
                elif epoch - best_epoch >= fit.patience:
                    break
        if best_state is not None:
            network.load_state_dict(best_state)

    @torch.no_grad()
    def predict(self, documents: Sequence[str]) -> list[Prediction]:
        predictions = []
        for first in range(0, len(documents), self._fit.batch_size):
            ids = documents[first : first + self._fit.batch_size]
            batch = self._batch(ids)
            output = self._network(batch)
            lengths = segments(batch.sentences.lengths, batch.documents.lengths)
            sentences = segments(output.sentence_attention.cpu().numpy(), batch.documents.lengths)
            words = segments(output.word_attention.cpu().numpy(), np.array([part.sum() for part in lengths]))
            # In double precision, so that very confident documents can still be ranked.
            chances = output.logits.cpu().double().softmax(dim=1).tolist()
            predictions += [
                Prediction(identifier, dict(zip(self._labels, row, strict=True)), Attention(*attention))
                for identifier, row, *attention in zip(ids, chances, sentences, words, lengths, strict=True)
            ]
        return predictions

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._network = copy.deepcopy(self._network)
        return twin

    def to_bytes(self) -> bytes:
        """As safetensors. A learner that is given them goes on exactly as this one would."""
        return safetensors.torch.save(self._state() | {"fits": torch.tensor(self._fits)})

    def load_bytes(self, saved: bytes) -> None:
        try:
            state = safetensors.torch.load(saved)
            self._fits = int(state.pop("fits"))
            self._network.load_state_dict(state)
        except (KeyError, RuntimeError, safetensors.SafetensorError) as error:
            raise RatcotError("A saved network is damaged, or for other labels. Train again.") from error

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.to_bytes())

    def load(self, path: Path) -> None:
        try:
            self.load_bytes(path.read_bytes())
        except (OSError, RatcotError) as error:
            raise RatcotError(f"The network in {path} is missing, damaged or for other labels. Train again.") from error

    def _state(self) -> dict[str, Tensor]:
        return {name: value.to("cpu", copy=True) for name, value in self._network.state_dict().items()}

    def _tensor(self, values: Sequence[Floats]) -> Tensor:
        return torch.from_numpy(np.concatenate(values)).to(self._device, torch.float32)

    def _batch(self, documents: Sequence[str]) -> Batch:
        texts = list(map(self._vectors, documents))
        vectors, lengths = [text.vectors for text in texts], [text.sentence_lengths for text in texts]
        return Batch(
            self._tensor(vectors),
            Segments(np.concatenate(lengths), self._device),
            Segments(np.array([len(sentences) for sentences in lengths]), self._device),
        )

    def _class_weights(self, examples: Sequence[Example]) -> dict[str, float]:
        counts = Counter(example.label for example in examples)
        even = len(examples) / len(counts)
        return {label: even / count if self._fit.balance_classes else 1.0 for label, count in counts.items()}

    def _loss(self, examples: Sequence[Example], class_weights: dict[str, float]) -> Tensor:
        """L = L_task + γ L_sent + β L_doc"""
        batch = self._batch([example.document for example in examples])
        output = self._network(batch)
        labels = torch.tensor([self._labels.index(example.label) for example in examples], device=self._device)
        weights = self._tensor([np.array([e.weight * class_weights[e.label] for e in examples], np.float32)])
        loss = (weights * torch.nn.functional.cross_entropy(output.logits, labels, reduction="none")).mean()
        if not any(example.attention for example in examples):
            return loss
        targets = [
            example.attention or Attention(np.zeros(len(lengths)), np.zeros(lengths.sum()), lengths)
            for example, lengths in zip(
                examples, segments(batch.sentences.lengths, batch.documents.lengths), strict=True
            )
        ]
        words = self._tensor([target.words.astype(np.float32) for target in targets])
        sentences = self._tensor([target.sentences.astype(np.float32) for target in targets])
        word_loss = agreement_loss(output.word_attention, words, batch.sentences)
        sentence_loss = agreement_loss(output.sentence_attention, sentences, batch.documents)
        return loss + self._fit.word_agreement_weight * word_loss + self._fit.sentence_agreement_weight * sentence_loss

    def _validate(self, validation: Sequence[Example]) -> tuple[float, float]:
        """Macro F1, and the log-likelihood to break its ties."""
        predictions = self.predict([example.document for example in validation])
        truth = [example.label for example in validation]
        chances = [prediction.probabilities[label] for prediction, label in zip(predictions, truth, strict=True)]
        likelihood = float(np.log(np.maximum(chances, 1e-12)).mean())
        return macro_f1(truth, [prediction.label for prediction in predictions]), likelihood

"""The default MARTA's network: attention over sentences, and label heads on what it attends to.

It is shallow because it learns from a few hundred noisy labels. One copy is trained for each fold, all in one tensor,
and a document is only ever read by the copy that did not train on it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize
from torch import Tensor

from ratcot.core.arrays import Floats, Ints, normalize_segments, owners, segment_sums, starts
from ratcot.core.documents import View
from ratcot.crowd.text_model import Reading, TextEvidence
from ratcot.neural.devices import is_out_of_memory

_FOLDS = 10
_MOST_SENTENCES = 150_000  # it trains on a sample of a larger study, and then reads all of it
_BATCH = 1000  # documents read at once
_STEPS = 30
_ATTENTION_DECAY, _LABEL_DECAY = 3.0, 10.0  # precisions of Gaussian priors on the weights
_LAYOUT_SCALE = 2.0  # the few features of layout are held back less than the many of meaning
_SHARPNESS = 0.5  # the power to which importance is raised to give attention

Features: TypeAlias = Floats | csr_array  # [rows, features]


@dataclass(frozen=True, eq=False)
class _Sentences:
    lengths: Ints  # [documents]
    vectors: Floats  # [sentences, features], each of length one
    words: csr_array  # [sentences, hashes]: 1 where the sentence has that word
    sizes: Ints  # [sentences], in words

    def attention_features(self) -> Floats:
        """How each sentence differs from its document, where it stands and how long it is."""
        owner = owners(self.lengths)
        centres = (segment_sums(self.vectors, self.lengths) / self.lengths[:, None]).astype(np.float32)[owner]
        place, count, size = (
            np.arange(len(owner)) - starts(self.lengths)[owner],
            self.lengths[owner],
            np.log(self.sizes),
        )
        layout = [place == 0, place == 1, place == count - 1, 1 / (1 + place), np.log1p(place) / 2, place / count]
        layout += [np.log(count), size, np.maximum(0, 2 - size), 3 * (self.vectors * normalize(centres)).sum(axis=1)]
        return np.hstack([self.vectors - centres, _LAYOUT_SCALE * np.column_stack(layout)], dtype=np.float32)

    def pooled(self, importance: Floats) -> tuple[Floats, csr_array]:
        """Each document's meaning and words, weighted by attention."""
        attention = normalize_segments(importance**_SHARPNESS, self.lengths).astype(np.float32)
        weights = csr_array((attention, (owners(self.lengths), np.arange(len(attention)))))
        return normalize(weights @ self.vectors), weights @ self.words


class _Head:
    """A softmax regression for each fold, on features that are centred first."""

    def __init__(self, features: Features, target: Floats, fold: Ints, decay: float, device: torch.device) -> None:
        """`target` is [rows, values], and a row's sum is its weight."""
        self._device, self._values = device, target.shape[1]
        self._centre = self._tensor(np.asarray(features.mean(axis=0)))
        totals = target.sum(axis=0) + 0.5
        # The same for every fold. A bias of its own would tell a fold which labels the others lack.
        self.bias = np.log(totals / totals.sum())
        rows, bias = self._rows(features), self._tensor(self.bias)[:, None]
        columns = self._rows(features.T)
        # [values, folds, rows]
        wanted = self._tensor(target.T[:, None] * (np.arange(_FOLDS)[:, None] != fold))
        mass = wanted.sum(dim=0)
        self._weights = torch.zeros(features.shape[1], self._values * _FOLDS, device=device)
        optimizer = torch.optim.LBFGS([self._weights], max_iter=_STEPS, history_size=6, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            fitted = (self._scores(rows) + bias[:, None]).log_softmax(dim=0)
            error = (mass * fitted.exp() - wanted).flatten(0, 1).T.contiguous()
            self._weights.grad = columns(error) - self._centre[:, None] * error.sum(dim=0) + decay * self._weights
            return decay * self._weights.square().sum() / 2 - (wanted * fitted).sum()

        optimizer.step(loss)

    def __call__(self, features: Features, fold: Ints) -> Floats:
        """[rows, values]: log odds without the bias, each row by its own fold's weights."""
        return self._scores(self._rows(features)).cpu().numpy()[:, fold, np.arange(len(fold))].T

    def _scores(self, rows: Callable[[Tensor], Tensor]) -> Tensor:
        scores = rows(self._weights) - self._centre @ self._weights
        return scores.T.contiguous().view(self._values, _FOLDS, -1)

    def _rows(self, features: Features) -> Callable[[Tensor], Tensor]:
        """Multiplication by these features, on the device."""
        if isinstance(features, np.ndarray):
            return self._tensor(features).matmul
        sparse = csr_array(features)
        words, firsts = (torch.from_numpy(a.astype(np.int64)).to(self._device) for a in (sparse.indices, sparse.indptr))
        amounts = self._tensor(sparse.data)
        return lambda weights: torch.nn.functional.embedding_bag(
            words, weights, firsts, mode="sum", per_sample_weights=amounts, include_last_offset=True
        )

    def _tensor(self, values: Floats) -> Tensor:
        return torch.from_numpy(values.astype(np.float32, copy=False)).to(self._device)


class Reader:
    """A `TextReader` over these views. `vectors` gives a view's sentence vectors, [sentences, features]."""

    def __init__(self, views: Sequence[View], vectors: Callable[[View], Floats], device: torch.device) -> None:
        self._views, self._vectors, self._device = views, vectors, device
        self._lengths = np.array([view.sentence_count for view in views])

    def __call__(self, documents: Ints, target: TextEvidence, report: Callable[[float], None]) -> Reading:
        order = np.random.default_rng(0).permutation(documents)
        fold = np.arange(len(self._views)) % _FOLDS
        fold[order] = np.arange(len(order)) % _FOLDS
        taught = np.sort(order[np.cumsum(self._lengths[order]) - self._lengths[order] < _MOST_SENTENCES])
        try:
            return self._reading(taught, fold, target, report)
        except RuntimeError as error:
            if self._device.type == "cpu" or not is_out_of_memory(error):
                raise
        # L-BFGS takes all its rows at once and in float32, so there is no batch to shrink. The CPU needs seconds.
        self._device = torch.device("cpu")
        return self._reading(taught, fold, target, report)

    def _reading(self, taught: Ints, fold: Ints, target: TextEvidence, report: Callable[[float], None]) -> Reading:
        read = self._train(taught, fold, target)
        parts = []
        for first in range(0, len(fold), _BATCH):
            report((first + len(taught)) / (len(fold) + len(taught)))
            batch = np.arange(first, min(first + _BATCH, len(fold)))
            parts.append(read(self._sentences(batch), fold[batch]))
        return Reading.joined(parts)

    def _train(self, documents: Ints, fold: Ints, target: TextEvidence) -> Callable[[_Sentences, Ints], Reading]:
        taught, folds = self._sentences(documents), fold[documents]
        marks = target.importance[np.isin(owners(self._lengths), documents)]
        marks = np.nan_to_num(np.column_stack([1 - marks, marks]))
        attend = _Head(
            taught.attention_features(), marks, np.repeat(folds, taught.lengths), _ATTENTION_DECAY, self._device
        )

        def importance(sentences: _Sentences, fold: Ints) -> Floats:
            """In log odds."""
            scores = attend(sentences.attention_features(), np.repeat(fold, sentences.lengths)) + attend.bias
            return scores[:, 1] - scores[:, 0]

        def chance(odds: Floats) -> Floats:
            return 1 / (1 + np.exp(-np.clip(odds, -20, 20)))

        meaning, words = taught.pooled(chance(importance(taught, folds)))
        # A word of one document says nothing about any other.
        frequency = np.bincount(words.indices, minlength=words.shape[1])
        known = np.union1d(np.flatnonzero(frequency > 1), [0])
        rarity = (1 + np.log((1 + len(documents)) / (1 + frequency[known]))).astype(np.float32)
        scale = 1 / max(float(np.sqrt(meaning.var(axis=0).sum())), 0.05)

        def weighted(words: csr_array) -> csr_array:
            return normalize(csr_array(words[:, known] * rarity))

        labels = target.labels[documents]
        by_meaning = _Head(meaning * scale, labels, folds, _LABEL_DECAY, self._device)
        by_words = _Head(weighted(words), labels, folds, _LABEL_DECAY, self._device)

        def read(sentences: _Sentences, fold: Ints) -> Reading:
            odds, each = importance(sentences, fold), np.repeat(fold, sentences.lengths)
            meaning, words = sentences.pooled(chance(odds))
            return Reading(
                np.stack([by_meaning(meaning * scale, fold), by_words(weighted(words), fold)], axis=1),
                odds,
                by_meaning(sentences.vectors, each) + by_words(weighted(sentences.words), each),
            )

        return read

    def _sentences(self, documents: Ints) -> _Sentences:
        views = [self._views[index] for index in documents]
        words = ({word.casefold() for word in sentence} for view in views for sentence in view.words())
        hasher = FeatureHasher(input_type="string", dtype=np.float32, alternate_sign=False)
        return _Sentences(
            self._lengths[documents],
            normalize(np.concatenate([self._vectors(view) for view in views], dtype=np.float32), copy=False),
            csr_array(hasher.transform(words)),
            np.concatenate([view.sentence_lengths for view in views]),
        )

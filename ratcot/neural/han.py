"""Hierarchical attention networks (Yang et al. 2016), and the loss on their attention."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ratcot.core.presets import NetworkName
from ratcot.neural.gru import BidirectionalGru
from ratcot.neural.ragged import Segments

_UNITS = 50  # a direction
_ATTENTION_SIZE = 100
_TINY = 1e-6


class Batch(NamedTuple):
    words: Tensor  # [words, features]
    sentences: Segments  # the words of each sentence
    documents: Segments  # the sentences of each document


class Output(NamedTuple):
    logits: Tensor  # [documents, labels]
    sentence_attention: Tensor  # [sentences]
    word_attention: Tensor  # [words]


class _RecurrentLevel(nn.Module):
    """Words to sentences (equations 1 to 3), or sentences to documents (4 to 6)."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.context = BidirectionalGru(features, _UNITS)
        self.project = nn.Linear(2 * _UNITS, _ATTENTION_SIZE)
        self.query = nn.Linear(_ATTENTION_SIZE, 1, bias=False)

    def forward(self, rows: Tensor, segments: Segments) -> tuple[Tensor, Tensor]:
        states = self.context(rows, segments)  # [rows, 2 × units]
        attention = segments.softmax(self.query(torch.tanh(self.project(states))).squeeze(1))  # [rows]
        return segments.sum(attention[:, None] * states), attention  # [segments, 2 × units]


class RecurrentHan(nn.Module):
    """The paper's network."""

    def __init__(self, features: int, labels: int) -> None:
        super().__init__()
        self.word_level = _RecurrentLevel(features)
        self.sentence_level = _RecurrentLevel(2 * _UNITS)
        self.classify = nn.Linear(2 * _UNITS, labels)

    def adapt(self, sample: Batch) -> None:
        """It reads word vectors as they are."""

    def forward(self, batch: Batch) -> Output:
        sentences, word_attention = self.word_level(batch.words, batch.sentences)
        documents, sentence_attention = self.sentence_level(sentences, batch.documents)
        return Output(self.classify(documents), sentence_attention, word_attention)


class EvidenceHan(nn.Module):
    """The default network: each word gives evidence for the labels, and attention averages it.

    Nothing reaches the output past the attention. A word or sentence draws attention by the strength
    of its evidence plus a learned score, which gives a sound rationale even from a few dozen labels.
    """

    centre: Tensor
    scale: Tensor

    def __init__(self, features: int, labels: int) -> None:
        super().__init__()
        self.read = nn.Parameter(torch.zeros(features, labels + 2))  # evidence, a word score, a sentence score
        self.bias = nn.Parameter(torch.zeros(labels))
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("scale", torch.ones(()))

    def adapt(self, sample: Batch) -> None:
        """Standardize by a sample of training words, so that one learning rate suits every encoder."""
        self.centre = sample.words.mean(dim=0)
        self.scale = sample.words.var(dim=0, correction=0).mean().sqrt() + _TINY

    def forward(self, batch: Batch) -> Output:
        sentences, documents = batch.sentences, batch.documents
        read = (batch.words @ self.read - self.centre @ self.read) / self.scale  # [words, labels + 2]
        word_attention = sentences.softmax(_strength(read[:, :-2], sentences) + read[:, -2])
        pooled = sentences.sum(word_attention[:, None] * read)  # [sentences, labels + 2]
        evidence = pooled[:, :-2]
        sentence_attention = documents.softmax(_strength(evidence, documents) / 2 + pooled[:, -1])
        logits = documents.sum(sentence_attention[:, None] * evidence) + self.bias
        return Output(logits, sentence_attention, word_attention)


def _strength(evidence: Tensor, segments: Segments) -> Tensor:
    """How far each row tells the labels apart, as a multiple of its segment's mean.

    No gradient passes, or the evidence would be bent to steer the attention.
    """
    strength = evidence.detach().std(dim=1) + _TINY
    return strength / segments.spread(segments.mean(strength))


NETWORKS: dict[NetworkName, type[RecurrentHan] | type[EvidenceHan]] = {
    "recurrent": RecurrentHan,
    "evidence": EvidenceHan,
}


def agreement_loss(attention: Tensor, target: Tensor, segments: Segments) -> Tensor:
    """The L1 distance as a mean within each segment, then across the segments that have a target.

    Over the words of sentences this is the paper's L_sent, and over the sentences of documents its
    L_doc. A segment whose target is all zeros has none.
    """
    taught = segments.sum(target) > 0  # [segments]
    return (segments.mean((attention - target).abs()) * taught).sum() / taught.sum().clamp(min=1)

"""The hierarchical attention network (Yang et al. 2016), and the losses on its attention."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ratcot.core.settings import NetworkSettings
from ratcot.neural.ragged import Bidirectional, Segments


class Batch(NamedTuple):
    words: Tensor  # [words, features]
    sentences: Segments  # the words of each sentence
    documents: Segments  # the sentences of each document


class Output(NamedTuple):
    logits: Tensor  # [documents, labels]
    sentence_attention: Tensor  # [sentences]
    word_attention: Tensor  # [words]


class _Dense(nn.Module):
    """Reads each row alone, so that no evidence slips sideways past the attention."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.layer = nn.Linear(features, width)

    def forward(self, rows: Tensor, segments: Segments) -> Tensor:
        return nn.functional.gelu(self.layer(rows))


class _Level(nn.Module):
    """Words to sentences (equations 1 to 3), or sentences to documents (4 to 6)."""

    def __init__(self, features: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.context: nn.Module
        if settings.context == "gru":
            self.context = Bidirectional(nn.GRU, features, settings.width // 2)
        else:
            self.context = _Dense(features, settings.width)
        self.project = nn.Linear(settings.width, settings.attention_size)
        self.query = nn.Linear(settings.attention_size, 1, bias=False)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, rows: Tensor, segments: Segments) -> tuple[Tensor, Tensor]:
        states = self.context(rows, segments)  # [rows, width]
        attention = segments.softmax(self.query(torch.tanh(self.project(states))).squeeze(1))  # [rows]
        return self.dropout(segments.sum(attention[:, None] * states)), attention  # [segments, width]


class HierarchicalAttention(nn.Module):
    def __init__(self, features: int, labels: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.word_level = _Level(features, settings)
        self.sentence_level = _Level(settings.width, settings)
        self.classify = nn.Linear(settings.width, labels)

    def forward(self, batch: Batch) -> Output:
        sentences, word_attention = self.word_level(batch.words, batch.sentences)
        documents, sentence_attention = self.sentence_level(sentences, batch.documents)
        return Output(self.classify(documents), sentence_attention, word_attention)


def agreement_loss(attention: Tensor, target: Tensor, segments: Segments) -> Tensor:
    """The L1 distance as a mean within each segment, then across the segments that have a target.

    Over the words of sentences this is the paper's L_sent, and over the sentences of documents its
    L_doc. A segment whose target is all zeros has none.
    """
    taught = segments.sum(target) > 0  # [segments]
    return (segments.mean((attention - target).abs()) * taught).sum() / taught.sum().clamp(min=1)

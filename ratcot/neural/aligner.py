"""Word links between sentences and their translations, extracted by awesome-align."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from awesome_align.modeling import SEP_ID, BertGuideHead

from ratcot.core.arrays import Ints, starts
from ratcot.neural.encoder import EncodedSentence

_HEAD = BertGuideHead(config=None)
_MOST_PIECES = 2048  # the head compares every piece with every other, so longer pairs go part by part


def link_words(source: EncodedSentence, target: EncodedSentence) -> Ints:
    """The linked words of one sentence pair, [links, 2], sorted."""
    sizes = len(source.piece_words), len(target.piece_words)
    parts = min(math.ceil(max(sizes) / _MOST_PIECES), *sizes)
    links = []
    for left, right in zip(*(np.array_split(np.arange(size), parts) for size in sizes), strict=True):
        rows, columns = _link_pieces(source.piece_states[left], target.piece_states[right])
        links.append(np.column_stack([source.piece_words[left[rows]], target.piece_words[right[columns]]]))
    return np.unique(np.concatenate(links), axis=0)


def link_document(source: Sequence[EncodedSentence], target: Sequence[EncodedSentence]) -> Ints:
    """The links of all sentence pairs, with words counted through the document."""
    lengths = [np.array([len(sentence.word_vectors) for sentence in view]) for view in (source, target)]
    firsts = np.column_stack([starts(counts) for counts in lengths])  # [sentences, 2]
    links = [link_words(left, right) + first for left, right, first in zip(source, target, firsts, strict=True)]
    return np.concatenate(links).astype(np.int32)


def _link_pieces(source: torch.Tensor, target: torch.Tensor) -> tuple[Ints, ...]:
    # The head hides pieces by mBERT's special ids. These states hold none, whatever the encoder.
    ordinary = [torch.full((1, len(states)), SEP_ID + 1) for states in (source, target)]
    linked = _HEAD(source[None].float(), target[None].float(), *ordinary)  # [1, 1, source, target]
    return np.nonzero(linked[0, 0].numpy())

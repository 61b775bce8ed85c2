"""What a hierarchical attention network takes and returns."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ratcot.core.learning import EncodedText
from ratcot.neural.ragged import Segments


class Batch:
    """Several texts as flat rows on a device."""

    def __init__(self, texts: Sequence[EncodedText], device: torch.device) -> None:
        self.texts, self.device = texts, device
        self.sentences = Segments(np.concatenate([text.sentence_lengths for text in texts]), device)  # of words
        self.documents = Segments(np.array([len(text.sentence_lengths) for text in texts]), device)  # of sentences
        self.word_counts = np.array([len(text.vectors) for text in texts])

    @cached_property
    def words(self) -> Tensor:
        """[words, features]"""
        if self.device.type == "cuda":  # half as much crosses the bus before widening
            return torch.cat([torch.from_numpy(text.vectors) for text in self.texts]).to(self.device).float()
        return self.words_on_cpu.to(self.device)

    @cached_property
    def words_on_cpu(self) -> Tensor:
        parts = [torch.from_numpy(text.vectors) for text in self.texts]
        joined = torch.empty(sum(map(len, parts)), parts[0].shape[1])
        for place, part in zip(joined.split([len(part) for part in parts]), parts, strict=True):
            place.copy_(part)
        return joined

    def floats(self, parts: Sequence[np.typing.ArrayLike]) -> Tensor:
        """The parts, joined along their first axis."""
        return torch.from_numpy(np.concatenate(parts, dtype=np.float32)).to(self.device)


class Output(NamedTuple):
    logits: Tensor  # [documents, labels]
    heads: Tensor  # [documents, heads, labels]: the logits that learn, each with a task loss of its own
    sentence_attention: Tensor  # [sentences]
    word_attention: Tensor  # [words]

"""A frozen multilingual encoder. One pass gives the networks their word vectors and the aligner its states."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
import transformers

from ratcot.core.arrays import Floats, Ints, owners
from ratcot.neural.hub import Pretrained, loading

_LONGEST_WINDOW = 512


@dataclass(frozen=True, eq=False)
class EncodedSentence:
    word_vectors: Floats  # [words, features] in float16: the mean over each word's pieces
    piece_states: torch.Tensor  # [pieces, hidden], from the layer that aligns best
    piece_words: Ints  # [pieces], the word that each piece belongs to


class Encoder:
    def __init__(self, model: Pretrained, feature_layers: int, device: torch.device, precision: torch.dtype) -> None:
        self.model = model
        self.device = device
        self._precision = precision
        with loading(model, "an encoder"):
            config = transformers.AutoConfig.from_pretrained(model.folder)
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(model.folder)
            if config.is_encoder_decoder or self._tokenizer.cls_token_id is None:
                raise ValueError("it is not a BERT-like encoder")
            depth = config.num_hidden_layers
            # RoBERTa keeps two positions for itself, and two more hold the start and end pieces.
            positions = config.max_position_embeddings - 2
            self._window = min(self._tokenizer.model_max_length, positions, _LONGEST_WINDOW) - 2
        self._feature_layers = min(feature_layers, depth)
        self.features: int = config.hidden_size * self._feature_layers
        # awesome-align reads mBERT's layer 8 of 12. Training for sentence vectors blurs the words
        # in the upper layers, so such models are read halfway up.
        for_sentences = (model.folder / "modules.json").exists()
        self._align_layer = max(1, depth // 2 if for_sentences else depth * 2 // 3)

    @property
    def identity(self) -> str:
        """All that decides the output, beside the words."""
        return f"{self.model.revision} {self._feature_layers} {self._align_layer} {self._precision}"

    @cached_property
    def _network(self) -> Any:
        # Loaded on first use, so that a run whose features are all cached never pays for it.
        with loading(self.model, "an encoder"):
            network = transformers.AutoModel.from_pretrained(self.model.folder, dtype=self._precision)
        return network.to(self.device).eval()

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[EncodedSentence]:
        """Encode sentences, given as words. One that is too long is read in windows of equal size."""
        vocabulary = self._pieces({word for sentence in sentences for word in sentence})
        windows: list[list[int]] = []
        spans = []
        for sentence in sentences:
            pieces = [piece for word in sentence for piece in vocabulary[word]]
            parts = np.array_split(pieces, math.ceil(len(pieces) / self._window))
            spans.append(range(len(windows), len(windows) + len(parts)))
            windows += [part.tolist() for part in parts]
        states = {index: (features, aligning) for index, features, aligning in self._read(windows)}

        encoded = []
        for sentence, span in zip(sentences, spans, strict=True):
            counts = np.array([len(vocabulary[word]) for word in sentence])
            piece_words = owners(counts)
            features, aligning = zip(*(states.pop(index) for index in span), strict=True)
            sums = torch.zeros(len(sentence), self.features)
            sums.index_add_(0, torch.from_numpy(piece_words), torch.cat(features).float())
            vectors = (sums.numpy() / counts[:, None]).astype(np.float16)
            encoded.append(EncodedSentence(vectors, torch.cat(aligning), piece_words))
        return encoded

    def _pieces(self, words: set[str]) -> dict[str, list[int]]:
        """Each word is split alone, as awesome-align does. A word without pieces counts as unknown."""
        listed = list(words)
        pieces = self._tokenizer([[word] for word in listed], is_split_into_words=True, add_special_tokens=False)[
            "input_ids"
        ]
        return {word: ids or [self._tokenizer.unk_token_id] for word, ids in zip(listed, pieces, strict=True)}

    def _read(self, windows: list[list[int]]) -> Iterator[tuple[int, torch.Tensor, torch.Tensor]]:
        """Each window's index, features [pieces, features] and aligning states [pieces, hidden]."""
        # A window's padding depends on its own length alone, never on its neighbours in the batch.
        step, budget = (2, 2048) if self.device.type == "cpu" else (16, 16384)
        by_width = defaultdict(list)
        for index, window in enumerate(windows):
            by_width[min(math.ceil(len(window) / step) * step, self._window) + 2].append(index)
        for width, indices in sorted(by_width.items()):
            size = max(1, budget // width)
            for first in range(0, len(indices), size):
                batch = indices[first : first + size]
                features, aligning = self._forward([windows[index] for index in batch], width)
                for row, index in enumerate(batch):
                    real = slice(1, len(windows[index]) + 1)
                    yield index, features[row, real], aligning[row, real]

    @torch.no_grad()
    def _forward(self, windows: list[list[int]], width: int) -> tuple[torch.Tensor, torch.Tensor]:
        tokenizer = self._tokenizer
        rows = [[tokenizer.cls_token_id, *window, tokenizer.sep_token_id] for window in windows]
        ids = torch.tensor([row + [tokenizer.pad_token_id] * (width - len(row)) for row in rows])
        mask = torch.arange(width) < torch.tensor([len(row) for row in rows])[:, None]
        layers = self._network(
            input_ids=ids.to(self.device), attention_mask=mask.to(self.device), output_hidden_states=True
        ).hidden_states  # each [windows, width, hidden]
        return torch.cat(layers[-self._feature_layers :], dim=-1).cpu(), layers[self._align_layer].cpu()

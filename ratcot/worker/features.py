"""Word vectors and word links, computed once and read back from the cache."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np
import torch

from ratcot.core.arrays import Floats, segment_sums
from ratcot.core.documents import Document, View
from ratcot.core.learning import Alignment, EncodedText
from ratcot.core.presets import FitSettings, NetworkName
from ratcot.core.progress import Progress
from ratcot.core.settings import InferRequest
from ratcot.crowd.text_model import Networks
from ratcot.neural.aligner import link_document
from ratcot.neural.devices import choose_device, fast_precision
from ratcot.neural.encoder import Encoder
from ratcot.neural.hub import Pretrained, find_model
from ratcot.neural.learner import HanLearner
from ratcot.neural.reader import Reader
from ratcot.neural.sentence_network import SentenceNetwork
from ratcot.store.cache import ArrayCache, content_key
from ratcot.store.database import Workspace

_SHARD_WORDS = 25_000


def shards(documents: Sequence[Document], words: int) -> Iterator[tuple[list[Document], int]]:
    """Groups of about that many source words, each with the number of documents done after it."""
    shard, size = [], 0
    for done, document in enumerate(documents, start=1):
        shard.append(document)
        size += len(document.source.word_spans)
        if size >= words or done == len(documents):
            yield shard, done
            shard, size = [], 0


class Unwatched:
    """A `Progress` that no one waits on."""

    def stage(self, name: str, total: float = 0) -> None: ...

    def reach(self, done: float) -> None: ...

    def notice(self, message: str) -> None: ...


class Features:
    def __init__(self, cache: ArrayCache, encoder: Encoder) -> None:
        self._cache = cache
        self.encoder = encoder
        self._keys: dict[View, str] = {}

    def prepare_sources(self, documents: Sequence[Document], progress: Progress) -> None:
        """Encode the source views that the cache lacks."""
        missing = [document for document in documents if self._key(document.source) not in self._cache]
        self._compute(missing, progress, aligned=False)

    def prepare_pairs(self, documents: Sequence[Document], progress: Progress) -> None:
        """Encode and align both views of the translated documents that the cache lacks."""
        missing = [
            document
            for document in documents
            if not all(key in self._cache for key in (self._links_key(document), *map(self._key, document.views())))
        ]
        self._compute(missing, progress, aligned=True)

    def word_vectors(self, view: View) -> Floats:
        """[words, features]"""
        return self._cache[self._key(view)]

    def sentence_vectors(self, view: View) -> Floats:
        """[sentences, features]: the mean of each sentence's word vectors."""
        lengths = view.sentence_lengths
        return (segment_sums(self.word_vectors(view), lengths) / lengths[:, None]).astype(np.float32)

    def networks(self, documents: Sequence[Document], labels: int) -> Networks:
        """MARTA's networks over these documents' sources."""
        views, device = [document.source for document in documents], self.encoder.device
        return Networks(
            Reader(views, self.sentence_vectors, device),
            lambda: SentenceNetwork(list(map(self.sentence_vectors, views)), labels, device),
        )

    def alignment(self, document: Document) -> Alignment:
        links = self._cache[self._links_key(document)]
        return Alignment(links, *(view.sentence_lengths for view in document.views()))

    def learner(
        self,
        documents: Mapping[str, Document],
        labels: Sequence[str],
        network: NetworkName,
        fit: FitSettings,
        seed: int,
        view: int,
    ) -> HanLearner:
        """A new network that reads one view of these documents from the cache, batch by batch."""

        def vectors(identifier: str) -> EncodedText:
            chosen = documents[identifier].views()[view]
            return EncodedText(self.word_vectors(chosen), chosen.spellings, chosen.sentence_lengths)

        return HanLearner(vectors, self.encoder.features, labels, network, fit, self.encoder.device, 2 * seed + view)

    def _compute(self, documents: Sequence[Document], progress: Progress, *, aligned: bool) -> None:
        if documents:
            progress.stage("Encoding and aligning" if aligned else "Encoding", len(documents))
        for shard, done in shards(documents, _SHARD_WORDS // (2 if aligned else 1)):
            views = [document.views() if aligned else [document.source] for document in shard]
            sentences = [words for pair in views for view in pair for words in view.words()]
            encoded = iter(self.encoder.encode(sentences))
            arrays = {}
            for document, pair in zip(shard, views, strict=True):
                sides = [list(islice(encoded, view.sentence_count)) for view in pair]
                for view, side in zip(pair, sides, strict=True):
                    arrays[self._key(view)] = np.concatenate([sentence.word_vectors for sentence in side])
                if aligned:
                    arrays[self._links_key(document)] = link_document(*sides)
            self._cache.put(arrays)
            progress.reach(done)

    def _key(self, view: View) -> str:
        if view not in self._keys:
            self._keys[view] = content_key("word vectors", self.encoder.identity, view.words())
        return self._keys[view]

    def _links_key(self, document: Document) -> str:
        return content_key("links", *(self._key(view) for view in document.views()))


def open_features(workspace: Workspace, model: Pretrained, feature_layers: int, device: torch.device) -> Features:
    encoder = Encoder(model, feature_layers, device, fast_precision(device))
    return Features(ArrayCache(workspace.cache_folder), encoder)


def source_features(
    workspace: Workspace, documents: Sequence[Document], request: InferRequest, progress: Progress
) -> Features:
    """What inference reads, with these documents encoded."""
    device = choose_device(request.device)
    progress.stage("Fetching the encoder")
    features = open_features(workspace, find_model(request.encoder), 1, device)
    features.prepare_sources(documents, progress)
    return features

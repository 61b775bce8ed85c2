import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

from ratcot.core.learning import EncodedText
from ratcot.neural.batches import Batch
from ratcot.neural.likeness import likeness


def alone(text):
    first, rest = np.split(text.vectors.astype(np.float64), text.sentence_lengths[:1])
    if not len(rest):
        return np.zeros((len(first), 3))
    rows = []
    for own, other in ((first, rest), (rest, first)):
        closest = cosine_similarity(own, other).max(axis=1)
        overall = cosine_similarity(own, normalize(other).mean(axis=0, keepdims=True))[:, 0]
        rows.append(np.column_stack([closest, closest**2, overall]))
    return np.vstack(rows)


@given(st.lists(st.lists(st.integers(1, 5), min_size=1, max_size=3), min_size=1, max_size=4), st.integers(0, 99))
def test_each_word_is_compared_with_the_other_side_of_its_own_text(documents, seed):
    random = np.random.default_rng(seed)
    texts = [
        EncodedText(random.normal(size=(sum(n), 8)).astype(np.float16), np.zeros(sum(n), int), np.array(n))
        for n in documents
    ]
    found = likeness(Batch(texts, torch.device("cpu")))
    np.testing.assert_allclose(found, np.vstack(list(map(alone, texts))), atol=1e-4)

"""A network's answer for one document, as a row."""

from typing import Any

import numpy as np

from ratcot.core.arrays import listed
from ratcot.core.documents import View
from ratcot.core.learning import Attention, Prediction
from ratcot.core.runs import Checkpoint, StoredPrediction


def to_row(stored: StoredPrediction, view: View) -> dict[str, Any]:
    prediction = stored.prediction
    return {
        "id": prediction.document,
        **vars(stored.checkpoint),
        "label": prediction.label,
        "probabilities": prediction.probabilities,
        "sentence_attention": listed(prediction.attention.sentences),
        "word_attention": [listed(weights) for weights in prediction.attention.words_by_sentence()],
        "words": view.words(),
    }


def from_row(row: dict[str, Any]) -> StoredPrediction:
    words = row["word_attention"]
    attention = Attention(np.array(row["sentence_attention"]), np.concatenate(words), np.array(list(map(len, words))))
    checkpoint = Checkpoint(row["arm"], row["language"], row["seed"], row["round"])
    return StoredPrediction(checkpoint, Prediction(row["id"], row["probabilities"], attention), True)

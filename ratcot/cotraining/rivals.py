"""Two linear rivals, which learn from the same labels as the partial arm and have no attention."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from ratcot.core.arrays import Floats, Ints
from ratcot.core.learning import Example
from ratcot.core.runs import MEAN_VECTOR, TFIDF
from ratcot.metrics.labels import macro_f1

_STRENGTHS = {TFIDF: (1, 10, 100), MEAN_VECTOR: (0.001, 0.01, 0.1)}  # scikit-learn's C


def rival_labels(
    rival: str,
    read: Callable[[str], Floats | Ints],
    labelled: Sequence[Example],
    validation: Sequence[Example],
    asked: Sequence[str],
) -> dict[str, str]:
    """For each of the `asked` documents. The validation documents choose the regularization.

    `read` gives what the rival sees of a document: its mean vector, or the spellings of its words.
    """

    def raw(ids: Sequence[str]) -> Any:
        return np.stack(list(map(read, ids))) if rival == MEAN_VECTOR else (read(i).tolist() for i in ids)

    reader = StandardScaler() if rival == MEAN_VECTOR else TfidfVectorizer(analyzer=list, sublinear_tf=True)
    seen = reader.fit_transform(raw([example.document for example in labelled]))
    held_out, truth = reader.transform(raw([e.document for e in validation])), [e.label for e in validation]
    models = [
        LogisticRegression(C=strength, class_weight="balanced", max_iter=1000).fit(
            seen, [example.label for example in labelled], [example.weight for example in labelled]
        )
        for strength in _STRENGTHS[rival]
    ]
    best = max(models, key=lambda model: macro_f1(truth, model.predict(held_out)))
    return dict(zip(asked, best.predict(reader.transform(raw(asked))).tolist(), strict=True))

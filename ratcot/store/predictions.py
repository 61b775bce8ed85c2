"""Each trained network's label probabilities and attention, by document."""

import json
from collections.abc import Iterable, Mapping

import numpy as np

from ratcot.core.arrays import normalize_segments
from ratcot.core.documents import Document
from ratcot.core.learning import Attention, Prediction
from ratcot.core.runs import Checkpoint, StoredPrediction
from ratcot.core.study import Study
from ratcot.store import documents, runs
from ratcot.store.columns import FLOATS, pack, unpack
from ratcot.store.database import Workspace

_WORD_WEIGHTS = "<f2"  # they are most of a run's size


def add(
    workspace: Workspace,
    study: Study,
    run: int,
    checkpoint: Checkpoint,
    predictions: Iterable[Prediction],
    pseudo_labels: Mapping[str, str],
) -> None:
    key = runs.checkpoint_key(workspace, run, checkpoint)
    for prediction in predictions:
        workspace.insert(
            "predictions",
            checkpoint=key,
            document=documents.key_of(workspace, study, prediction.document),
            pseudo_label=pseudo_labels.get(prediction.document),
            probabilities=json.dumps(prediction.probabilities),
            sentence_attention=pack(prediction.attention.sentences, FLOATS),
            word_attention=pack(prediction.attention.words, _WORD_WEIGHTS),
        )


def of_document(
    workspace: Workspace, study: Study, run: int, document: Document, *, only_selected: bool = False
) -> list[StoredPrediction]:
    """`document` must hold the translation that the run saw."""
    lengths = {view.language: view.sentence_lengths for view in document.views()}
    rows = workspace.execute(
        """SELECT arm, language, seed, round, selected, pseudo_label, probabilities, sentence_attention, word_attention
           FROM checkpoints CROSS JOIN predictions ON checkpoint = key
           WHERE run = ? AND document = ? AND selected >= ? ORDER BY key""",
        run,
        documents.key_of(workspace, study, document.id),
        only_selected,
    )
    stored = []
    for *names, selected, pseudo_label, probabilities, sentences, words in rows:
        checkpoint = Checkpoint(*names)
        counts = lengths[checkpoint.language]
        weights = normalize_segments(unpack(words, _WORD_WEIGHTS).astype(np.float32), counts)
        attention = Attention(unpack(sentences, FLOATS), weights, counts)
        prediction = Prediction(document.id, json.loads(probabilities), attention)
        stored.append(StoredPrediction(checkpoint, prediction, bool(selected), pseudo_label))
    return stored

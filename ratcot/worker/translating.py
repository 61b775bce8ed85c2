"""Gives documents the view that they lack."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch

from ratcot.core.documents import Document
from ratcot.core.progress import Progress
from ratcot.core.study import Study
from ratcot.neural.hub import Pretrained
from ratcot.neural.translator import Translator
from ratcot.store.database import Workspace
from ratcot.worker.features import shards

_SHARD_WORDS = 6_000


def translate(
    workspace: Workspace,
    study: Study,
    documents: Sequence[Document],
    model: Pretrained,
    device: torch.device,
    progress: Progress,
) -> Iterator[list[Document]]:
    """The documents with new translations, a shard at a time."""
    translator = Translator(model, study.languages, workspace.cache_folder, device)
    progress.stage("Translating", len(documents))
    flagged = 0
    for shard, done in shards(documents, _SHARD_WORDS):
        translations = translator.translate([document.source for document in shard])
        flagged += sum(len(translation.flagged) for translation in translations)
        yield [replace(document, translation=new) for document, new in zip(shard, translations, strict=True)]
        progress.reach(done)
    if flagged:
        total = sum(document.source.sentence_count for document in documents)
        progress.notice(
            f"{flagged:,} of {total:,} sentences came back blank or looping from {model.name}, also on a retry. "
            "Each is flagged, and keeps its source text."
        )

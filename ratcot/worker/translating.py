"""Gives documents the view that they lack."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch

from ratcot.core.documents import Document
from ratcot.core.jobs import TranslateRequest
from ratcot.core.progress import Progress
from ratcot.core.study import Study
from ratcot.neural.devices import choose_device, describe_device
from ratcot.neural.hub import Pretrained
from ratcot.neural.translator import Translator, find_translator
from ratcot.store import documents as stored
from ratcot.store.database import Workspace
from ratcot.worker.context import JobContext
from ratcot.worker.features import shards

_SHARD_WORDS = 6_000


def run(context: JobContext, request: TranslateRequest) -> None:
    device = choose_device(request.device)
    context.progress.device(describe_device(device))
    with_translations(context, list(stored.in_order(context.workspace, context.study)), {}, request.translator, device)


def with_translations(
    context: JobContext,
    texts: Sequence[Document],
    views: dict[str, int],
    name: str | None,
    device: torch.device,
) -> list[Document]:
    """Translate and store what has no translation, adding the new views' keys to `views`.

    Naming a translator also replaces what another model translated, but never a supplied translation.
    """
    workspace, study, progress = context.workspace, context.study, context.progress
    if name is None and all(document.translation for document in texts):
        return list(texts)
    progress.stage("Fetching the translator")
    model = find_translator(name, study.languages, progress.notice)
    todo = [d for d in texts if not d.translation or (name and d.translation.translator not in (None, str(model)))]
    done = {}
    for shard in _translate(workspace, study, todo, model, device, progress) if todo else ():
        with workspace.writing():
            for document in shard:
                assert document.translation is not None
                views[document.id] = stored.add_translation(workspace, study, document.id, document.translation)
                done[document.id] = document
    return [done.get(document.id, document) for document in texts]


def _translate(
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

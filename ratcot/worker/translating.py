"""Gives documents the view that they lack."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ratcot.core.documents import Document, Translation, View
from ratcot.core.jobs import TranslateRequest
from ratcot.neural.hub import Pretrained
from ratcot.neural.translator import Translator, find_translator
from ratcot.store import documents as stored
from ratcot.store.cache import ArrayCache
from ratcot.worker.context import JobContext
from ratcot.worker.features import shards
from ratcot.worker.placing import executor_for
from ratcot.worker.tasks import Executor, Site, Task

_SHARD_WORDS = 6_000


def run(context: JobContext, request: TranslateRequest) -> None:
    texts = list(stored.in_order(context.workspace, context.study))
    with executor_for(context, request.device, ArrayCache(context.workspace.cache_folder)) as executor:
        with_translations(context, executor, texts, {}, request.translator)


def with_translations(
    context: JobContext, executor: Executor, texts: Sequence[Document], views: dict[str, int], name: str | None
) -> list[Document]:
    """Translate and store what has no translation, adding the new views' keys to `views`.

    Naming a translator also replaces what another model translated, but never a supplied translation.
    """
    workspace, study, progress = context.workspace, context.study, context.progress
    if name is None and all(document.translation for document in texts):
        return list(texts)
    progress.stage("Fetching the translator")
    model = find_translator(name, study.languages, progress.notice)

    def is_due(document: Document) -> bool:
        return not document.translation or bool(name and document.translation.translator not in (None, str(model)))

    groups = [shard for shard, _ in shards(list(filter(is_due, texts)), _SHARD_WORDS)]
    done: dict[str, Document] = {}

    def task(number: int) -> Task[list[Translation]]:
        return partial(_translate, model, study.languages, [document.source for document in groups[number]])

    progress.stage("Translating", len(groups))
    for number, translations in executor.run(len(groups), task, progress.reach):
        if groups[number][0].id not in done:  # it comes twice if its worker dies just after sending it
            with context.saving():
                for document, translation in zip(groups[number], translations, strict=True):
                    present = stored.find(workspace, study, document.id)
                    if present and not is_due(present):  # an import or another job has been quicker
                        views[document.id] = stored.translation_key(workspace, study, document.id)
                        done[document.id] = replace(document, translation=present.translation)
                    else:
                        views[document.id] = stored.add_translation(workspace, study, document.id, translation)
                        done[document.id] = replace(document, translation=translation)
    texts = [done.get(document.id, document) for document in texts]
    own = [d.translation for d in texts if d.translation and d.translation.translator == str(model)]
    if flagged := sum(len(translation.flagged) for translation in own):
        total = sum(translation.view.sentence_count for translation in own)
        progress.notice(
            f"{flagged:,} of {total:,} sentences came back blank or looping from {model.name}, also on a retry. "
            "Each is flagged, and keeps its source text."
        )
    return texts


def _translate(
    model: Pretrained, languages: tuple[str, str], views: Sequence[View], site: Site
) -> Iterator[list[Translation]]:
    def load() -> Translator:
        return Translator(site.locate(model), languages, site.folder, site.device, site.notice)

    yield site.slot.get((model, languages), load).translate(views)

"""The job that trains: translate, encode, align, then every arm of every seed."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from itertools import product
from typing import Any

import numpy as np

from ratcot.core.arrays import Floats
from ratcot.core.documents import Annotation, Document, View
from ratcot.core.errors import RatcotError
from ratcot.core.learning import Alignment, Example
from ratcot.core.presets import Preset
from ratcot.core.progress import part_of
from ratcot.core.runs import RIVALS, Checkpoint, RunDocument
from ratcot.core.settings import TrainRequest
from ratcot.cotraining.plan import Plan, plan_run
from ratcot.cotraining.rivals import rival_labels
from ratcot.cotraining.rounds import VIEWS, Data, Experiment
from ratcot.formats.native import to_row
from ratcot.neural.devices import choose_device, describe_device
from ratcot.neural.hub import find_model
from ratcot.store import annotations, documents, runs, search
from ratcot.worker import evaluating
from ratcot.worker.context import JobContext
from ratcot.worker.examples import consensus_method, make_examples
from ratcot.worker.features import Features, open_features
from ratcot.worker.recording import Recorder
from ratcot.worker.translating import with_translations


def run(context: JobContext, request: TrainRequest) -> None:
    workspace, study, progress = context.workspace, context.study, context.progress
    device = choose_device(request.device)
    with workspace.reading():
        texts = list(documents.in_order(workspace, study))
        answers = list(annotations.counted(workspace, study))
        views = documents.translation_keys(workspace, study)
    plan = plan_run(texts, answers, study.labels, request)
    pairs = all(document.source.sentence_count == 2 for document in texts)
    preset = request.resolve(pairs=pairs)
    progress.device(describe_device(device))
    for notice in plan.notices:
        progress.notice(notice)

    progress.stage("Fetching the encoder")
    features = open_features(workspace, find_model(preset.encoder), preset.feature_layers, device)
    texts = with_translations(context, texts, views, request.translator, device)
    features.prepare_pairs(texts, progress)
    alignments = {document.id: features.alignment(document) for document in texts}
    examples = make_examples(context, request, plan, texts, answers, features)
    data = [_data(plan, seed, examples, alignments) for seed in range(request.seeds)]
    if request.human_rationales and not any(example.attention for example in data[0].labelled):
        raise RatcotError("No labelled document has a human rationale. Import or collect some, or train without.")

    settings = _settings(request, preset, plan, texts, answers) | {
        "encoder": {"name": features.encoder.model.name, "revision": features.encoder.model.revision},
        "consensus_method": consensus_method(context) if plan.voted else None,
        "device": describe_device(device),
        "pairs": pairs,
        "labels": study.labels,
        "sizes": {"labelled": len(data[0].labelled), "pool": len(data[0].pool)}
        | {split: sum(plan.splits[i] == split for i in examples) for split in ("val", "test")},
    }
    scored = {i: example.label for i, example in examples.items() if plan.splits[i] != "train"}
    seen = [RunDocument(d, alignments[d.id], plan.splits[d.id], scored.get(d.id)) for d in texts]
    key = runs.begin(workspace, study, context.job, settings, seen, views, request.name)
    search.index_new_views(workspace)
    recorder = Recorder(context, key, plan.splits, examples, preset.rounds.count)
    by_id = {document.id: document for document in texts}
    progress.stage("Training", request.seeds)
    for seed in range(request.seeds):
        for view, rival in product(VIEWS, RIVALS):
            labels = _rival(rival, {d.id: d.views()[view] for d in texts}, features, data[seed], list(scored))
            recorder.record_rival(Checkpoint(rival, study.languages[view], seed, 0), labels)
        new_learner = partial(features.learner, by_id, study.labels, preset.network, preset.fit, seed)
        report = part_of(progress.reach, seed, 1)
        for trained in Experiment(data[seed], new_learner, plan.arms, preset.rounds, report).run():
            recorder.record(seed, trained)
    evaluating.measure(context, key)


def _rival(name: str, views: Mapping[str, View], features: Features, data: Data, asked: list[str]) -> dict[str, str]:
    def mean_vector(identifier: str) -> Floats:
        return features.word_vectors(views[identifier]).mean(axis=0, dtype=np.float32)

    return rival_labels(name, views, mean_vector, data.labelled, data.validation, asked)


def _data(plan: Plan, seed: int, examples: Mapping[str, Example], alignments: Mapping[str, Alignment]) -> Data:
    kept = plan.labelled[seed] & examples.keys()
    pool = [i for i, split in plan.splits.items() if split == "train" and i not in kept]
    by_split = {split: [e for i, e in examples.items() if plan.splits[i] == split] for split in ("val", "test")}
    labelled = [example for identifier, example in examples.items() if identifier in kept]
    if not (labelled and all(by_split.values())):
        raise RatcotError(
            "The consensus is tied on a whole split, which leaves it without labels. "
            "Collect more annotations, or infer with marta."
        )
    return Data(labelled, pool, [examples[i] for i in pool if i in examples], by_split["val"], alignments)


def _settings(
    request: TrainRequest,
    preset: Preset,
    plan: Plan,
    texts: Sequence[Document],
    answers: Sequence[Annotation],
) -> dict[str, Any]:
    digest = hashlib.sha256(json.dumps([asdict(answer) for answer in answers]).encode())
    for document in texts:
        digest.update(json.dumps(to_row(document, ())).encode())
    translators = {document.translation.translator or "supplied" for document in texts if document.translation}
    return asdict(preset) | {
        "request": asdict(request),
        "arms": plan.arms,
        "labelled_share": plan.share,
        "seeds": list(range(request.seeds)),
        "translators": sorted(translators),
        "data_hash": digest.hexdigest(),
        "versions": {package: version(package) for package in ("ratcot", "torch", "transformers")},
    }

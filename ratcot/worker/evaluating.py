"""The job that measures a run against labels and people. Training ends with it, too."""

from collections.abc import Sequence
from dataclasses import replace

from ratcot.core.errors import RatcotError
from ratcot.core.evaluation import Cut
from ratcot.core.jobs import EvaluateRequest
from ratcot.core.runs import Checkpoint, Run
from ratcot.cotraining.evaluator import Evaluator, Tested
from ratcot.cotraining.findings import Findings
from ratcot.cotraining.references import references_of
from ratcot.metrics.rationales import choose_cut
from ratcot.neural.devices import choose_device, describe_device
from ratcot.store import annotations, documents, evaluations, predictions, runs
from ratcot.worker.context import JobContext
from ratcot.worker.erasing import erase
from ratcot.worker.models import RunModels
from ratcot.workspace.results import run_view
from ratcot.workspace.runs import finished_run, selected_networks

_SHARD_WORDS = 8000
_MOST_FOR_THE_CUT = 500  # documents of each split


def run(context: JobContext, request: EvaluateRequest) -> None:
    chosen = finished_run(context.workspace, context.study, request.run)
    cut = _cut(context, chosen.key)
    if request.faithfulness:
        wanted = selected_networks(
            context.workspace, context.study, chosen, request.arm, request.language, request.seed
        )
        done = evaluations.fully_erased(context.workspace, chosen.key, cut)
        if missing := [checkpoint for checkpoint in wanted if checkpoint not in done]:
            _erase(context, chosen, missing, cut, request.device)
    measure(context, chosen.key, cut)


def measure(context: JobContext, run: int, cut: Cut | None = None) -> None:
    workspace, study = context.workspace, context.study
    cut, last_change = cut or _cut(context, run), annotations.last_change(workspace, study)
    tested, others = runs.scored_ids(workspace, run), runs.document_ids(workspace, run, "val")
    if not tested:
        raise RatcotError("This run's test documents have all been deleted. Train again.")
    others += sorted(set(runs.document_ids(workspace, run, "test")) - set(tested))
    evaluator = Evaluator(study.labels, len(tested), cut, has_gold=runs.has_gold_rationales(workspace, run))
    findings, erased_for_all = Findings(study.labels), evaluations.fully_erased(workspace, run, cut)
    context.progress.stage("Measuring", len(tested) + len(others))
    for number, identifier in enumerate(tested + others):
        found = run_view(workspace, study, run, identifier, only_selected=number >= len(tested))
        assert found is not None
        answers = annotations.of_document(workspace, study, identifier)
        findings.add(*found, answers)
        if number < len(tested):
            erased = evaluations.erased_of(workspace, study, run, identifier, cut)
            erased = {checkpoint: value for checkpoint, value in erased.items() if checkpoint in erased_for_all}
            evaluator.add(Tested(*found, predictions.rival_labels(workspace, study, run, identifier), erased, answers))
        context.progress.reach(number)
    evaluations.save(workspace, study, run, replace(evaluator.result(), last_change=last_change), findings.lists())


def _cut(context: JobContext, run: int) -> Cut:
    """From what people marked outside the test split: gold if there is any, else the crowd's marks."""
    workspace, study, found = context.workspace, context.study, []
    for split in ("val", "train"):
        for identifier in runs.marked_ids(workspace, run, split, _MOST_FOR_THE_CUT):
            document = documents.find(workspace, study, identifier)
            assert document is not None
            found.append(references_of(document, annotations.of_document(workspace, study, identifier)))
    gold, crowd = ([references[name] for references in found if name in references] for name in ("gold", "crowd"))
    return choose_cut(gold or crowd)


def _erase(context: JobContext, run: Run, checkpoints: Sequence[Checkpoint], cut: Cut, device_name: str) -> None:
    workspace, study, progress = context.workspace, context.study, context.progress
    device = choose_device(device_name)
    progress.device(describe_device(device))
    progress.stage("Fetching the encoder")
    models, tested = RunModels(workspace, study, run, device), runs.scored_ids(workspace, run.key)
    progress.stage("Erasing and reading again", len(tested))
    shard, words = [], 0
    for number, identifier in enumerate(tested, start=1):
        found = run_view(workspace, study, run.key, identifier, only_selected=True)
        assert found is not None
        done = evaluations.erased_of(workspace, study, run.key, identifier, cut)  # by an interrupted attempt
        if todo := [item for item in found[1] if item.checkpoint in checkpoints and item.checkpoint not in done]:
            shard.append((number - 1, found[0].document, todo))
            words += sum(len(item.prediction.attention.words) for item in todo)
        if shard and (words >= _SHARD_WORDS or number == len(tested)):
            erased = erase(models, shard, cut)
            with context.saving():
                for document, answers in erased.items():
                    evaluations.add_erased(workspace, study, run.key, document, cut, answers)
            shard, words = [], 0
        progress.reach(number)

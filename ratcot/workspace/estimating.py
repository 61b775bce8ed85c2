"""What a run will cost, before it starts."""

import shutil
from dataclasses import replace
from typing import Any

from ratcot.core.costs import Estimate, Sample
from ratcot.core.presets import PRESETS, SETTINGS, Preset
from ratcot.core.settings import TrainRequest
from ratcot.core.study import Study
from ratcot.cotraining import costs as rates
from ratcot.store import costs, runs
from ratcot.store.database import Workspace
from ratcot.workspace.studies import get_study

_TIMED_RUNS = 3
_SLOWEST = 20  # times the rates. Beyond that the machine slept, or the run's files were copied since

sample_study = costs.sample


def estimate_run(workspace: Workspace, study: Study, request: TrainRequest) -> Estimate | None:
    """Of what is still to translate, encode and train. None for a study without documents."""
    sample = costs.sample(workspace, study)
    if not sample.drawn:
        return None
    work, pace = rates.planned_work(sample, request), _pace(workspace, study, sample, request)
    untranslated = sample.scaled(sum(document.words for document in sample.drawn if not document.translated_words))
    unencoded = _unencoded_words(workspace, study, sample, work.preset)
    return Estimate(
        translating=untranslated / rates.TRANSLATED_WORDS_A_SECOND,
        encoding=rates.encoding_seconds(work.preset, unencoded),
        training=work.training_seconds() * (pace or 1),
        paced=pace is not None,
        features=unencoded * rates.feature_count(work.preset) * rates.BYTES_A_FEATURE,
        results=work.result_bytes(),
        free=shutil.disk_usage(workspace.folder).free,
    )


def _unencoded_words(workspace: Workspace, study: Study, sample: Sample, preset: Preset) -> float:
    """What an earlier run with these features saw is taken to be cached, unless the cache is too small for it."""
    alike = {
        run.key
        for run in runs.newest_first(workspace, study)
        if run.settings["feature_layers"] == preset.feature_layers
        and preset.encoder in (run.settings["encoder"]["name"], run.settings["request"]["encoder"])
    }
    seen = sample.scaled(sum(rates.both_views(document) for document in sample.drawn if document.runs & alike))
    # Equal texts are cached once, and another encoder's vectors may be shorter than they are taken to be.
    is_cached = costs.cached_bytes(workspace) >= seen * rates.feature_count(preset) * rates.BYTES_A_FEATURE / 4
    return sample.scaled(sum(map(rates.both_views, sample.drawn))) - seen * is_cached


def _pace(workspace: Workspace, study: Study, sample: Sample, request: TrainRequest) -> float | None:
    """How long this workspace's runs of that network on that device took, as a multiple of what the rates say."""
    samples, paces = {study.name: sample}, []
    network = request.resolve(pairs=sample.pairs).network
    for name, settings, seconds in costs.timed_runs(workspace, network, request.device, _TIMED_RUNS):
        if name not in samples:
            samples[name] = costs.sample(workspace, get_study(workspace, name))
        if samples[name].drawn:
            paces.append(seconds / _work_of(settings, rates.mean_words(samples[name])).training_seconds())
    return min((pace for pace in paces if 0 < pace < _SLOWEST), default=None)  # an interruption only adds time


def _work_of(settings: dict[str, Any], words: float) -> rates.Work:
    request, sizes = settings["request"], settings["sizes"]
    preset, recorded = PRESETS[request["preset"]], settings | settings["fit"] | settings["rounds"]
    preset = replace(
        preset, encoder=settings["encoder"]["name"], rounds=replace(preset.rounds, count=recorded["count"])
    )
    preset = preset.changed({name: recorded[name] for name in SETTINGS.keys() & recorded})
    held_out = sizes["val"] + sizes["test"]
    return rates.Work(preset, settings["arms"], request["seeds"], sizes["labelled"], sizes["pool"], held_out, words)

"""Setting up a run: a preset, every setting, and what it will cost."""

import math
from typing import Any

import streamlit as st

from ratcot.core.errors import RatcotError
from ratcot.core.presets import PRESETS, SETTINGS, Preset, Setting, Value
from ratcot.core.settings import ARMS, LABEL_SOURCES, TrainRequest
from ratcot.core.study import Study
from ratcot.web import session, text
from ratcot.web.run_widgets import ARMS_EXPLAINED, DEVICES, MODEL_HELP
from ratcot.workspace.estimating import estimate_run, sample_study
from ratcot.workspace.jobs import queue_job

_COLUMNS = 4
_MOST_ROUNDS = 1000  # the estimate goes through each


@st.fragment  # not a form, so that the estimate follows each change
def training_form(study: Study) -> None:
    session.require_researcher()
    workspace, asked = session.workspace(), _asked(study)
    estimate, started = st.container(), st.button("Start training", type="primary")
    try:
        request = TrainRequest(**asked)
        if cost := estimate_run(workspace, study, request):
            with estimate:
                text.message("info" if cost.fits else "error", str(cost))
        if started:
            queue_job(workspace, study, request)
            st.rerun()
    except RatcotError as error:
        text.message("error", str(error))


def _asked(study: Study) -> dict[str, Any]:
    """The fields of a request, not yet checked."""
    first, second, third, fourth = st.columns(_COLUMNS)
    name = first.selectbox("Preset", PRESETS, help="`paper` is the published model, with mBERT. It is slow.")
    asked = {
        "preset": name,
        "labelled": second.number_input(
            "Share that keeps its labels",
            value=None,
            step=0.05,
            format="%g",
            placeholder="Automatic",
            help="Of the training split. If empty, the unlabelled documents are the pool; if there are none, 0.2.",
        ),
        "labels_from": third.selectbox("Labels from", LABEL_SOURCES, None, placeholder="Gold, else the consensus"),
        "name": fourth.text_input("Name", placeholder="Optional").strip() or None,
    }
    preset = TrainRequest(name).resolve(pairs=sample_study(session.workspace(), study).pairs)
    with st.expander("More settings"):
        return asked | _experiment(preset) | {"settings": _changes(preset, f"train-{study.key}-{name}")}


def _experiment(preset: Preset) -> dict[str, Any]:
    arms = st.multiselect("Arms", ARMS, ARMS, help=ARMS_EXPLAINED)
    first, second, third, fourth = st.columns(_COLUMNS, vertical_alignment="bottom")
    left, right = st.columns(2)
    encoder = left.text_input("Encoder", placeholder=preset.encoder, help=MODEL_HELP, key="encoder")
    translator = right.text_input("Translator", placeholder="OPUS-MT for the language pair", help=MODEL_HELP)
    return {
        "arms": arms,
        "seeds": first.number_input("Seeds", 1, value=TrainRequest.seeds),
        "rounds": second.number_input(
            "Rounds", 1, _MOST_ROUNDS, None, placeholder=str(preset.rounds.count), key="rounds"
        ),
        "device": third.selectbox("Device", DEVICES),
        "human_rationales": fourth.checkbox("Teach human rationales", help="Those of the labelled documents."),
        "encoder": encoder.strip() or None,
        "translator": translator.strip() or None,
    }


def _changes(preset: Preset, key: str) -> dict[str, Value]:
    """The settings that differ from the preset's. Each preset has widgets of its own."""
    values, changes = preset.values(), {}
    ordered = sorted(SETTINGS.values(), key=lambda setting: setting.kind is bool)
    for first in range(0, len(ordered), _COLUMNS):
        for column, setting in zip(st.columns(_COLUMNS, vertical_alignment="bottom"), ordered[first:], strict=False):
            with column:
                value = _widget(setting, values[setting.name], f"{key}-{setting.name}")
            if value != values[setting.name]:
                changes[setting.name] = value
    return changes


def _widget(setting: Setting, value: Value, key: str) -> Value:
    """Without limits, since a widget keeps its old value when it refuses one. The request checks them."""
    label, help_text = setting.name.replace("_", " ").capitalize(), f"{setting.meaning} (`{setting.name}`)"
    if setting.kind is bool:
        return st.checkbox(label, bool(value), key, help_text)
    if setting.kind is str:
        return st.selectbox(label, setting.choices, setting.choices.index(str(value)), key=key, help=help_text)
    if setting.kind is int:
        return st.number_input(label, value=int(value), key=key, help=help_text)
    step = 10.0 ** min(0, math.floor(math.log10(float(value) or 0.01)))
    return st.number_input(label, value=float(value), step=step, format="%g", key=key, help=help_text)

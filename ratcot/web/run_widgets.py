"""Setting up a run, choosing one, and showing its scores."""

import streamlit as st

from ratcot.charts.curves import BANDS, f1_curves
from ratcot.core.presets import PRESETS
from ratcot.core.runs import Run
from ratcot.core.settings import ARMS, LABEL_SOURCES, TrainRequest
from ratcot.core.study import Study, language_name
from ratcot.metrics.summary import summarize
from ratcot.web import session, text
from ratcot.web.chart_widgets import show_chart
from ratcot.web.choices import Choices
from ratcot.web.job_widgets import when
from ratcot.workspace import results

MODEL_HELP = "A name on the Hugging Face hub, or a folder on the server."
DEVICES = ("auto", "cpu", "cuda", "mps")
_ARMS_EXPLAINED = (
    "**Partial** learns from the labelled documents alone, and **full** from every training label. "
    "In **vanilla** co-training each language labels documents for the other; **rationalized** passes on its "
    "attention too."
)
_RIVALS_EXPLAINED = "**Tfidf** and **mean-vector** are linear rivals, with the same labels as partial."


def training_form() -> TrainRequest | None:
    """The request, once it is submitted."""
    with st.form("train", border=False):
        first, second, third = st.columns(3)
        preset = first.selectbox("Preset", PRESETS, help="`paper` is the published model, with mBERT. It is slow.")
        labelled = second.number_input(
            "Share that keeps its labels",
            value=None,
            step=0.05,
            placeholder="Automatic",
            help="Of the training split. If empty, the unlabelled documents are the pool; if there are none, 0.2.",
        )
        labels_from = third.selectbox("Labels from", LABEL_SOURCES, None, placeholder="Gold, else the consensus")
        with st.expander("More settings"):
            arms = st.multiselect("Arms", ARMS, ARMS, help=_ARMS_EXPLAINED)
            first, second, third = st.columns(3)
            seeds = first.number_input("Seeds", 1, value=TrainRequest.seeds)
            rounds = second.number_input("Rounds", 1, value=None, placeholder="The preset's")
            device = third.selectbox("Device", DEVICES)
            encoder = st.text_input("Encoder", placeholder="The preset's", help=MODEL_HELP)
            translator = st.text_input("Translator", placeholder="OPUS-MT for the language pair", help=MODEL_HELP)
            human_rationales = st.checkbox("Teach the labelled documents' human rationales too")
        if not st.form_submit_button("Start training", type="primary"):
            return None
    return TrainRequest(
        preset=preset,
        encoder=encoder.strip() or None,
        translator=translator.strip() or None,
        labelled=labelled,
        labels_from=labels_from,
        human_rationales=human_rationales,
        arms=arms,
        rounds=rounds,
        seeds=seeds,
        device=device,
    )


def choose_run(runs: list[Run], choices: Choices) -> Run:
    """The newest by default."""
    names = {run.number: f"{run.number} · {run.settings['request']['preset']} · {when(run.created)}" for run in runs}
    chosen = choices.choice(st.selectbox, "Run", "run", names, format_func=names.get)
    return next(run for run in runs if run.number == chosen)


def show_scores(study: Study, runs: list[Run]) -> None:
    left, right = st.columns([2, 1], vertical_alignment="bottom")
    with left:
        run = choose_run(runs, Choices(f"train-{runs[0].key}"))  # anew when a newer run appears
    names = {"test": "Test", "val": "Validation"}
    split = right.radio("Scored on", names, format_func=names.__getitem__, horizontal=True)
    sizes, scores = run.settings["sizes"], results.run_scores(session.workspace(), run.key)
    text.note(
        f"{sizes['labelled']:,} labelled documents, {sizes['pool']:,} in the pool, {sizes['val']:,} for validation "
        f"and {sizes['test']:,} for test. Device: {run.settings['device']}. "
        f"Translation: {', '.join(run.settings['translators'])}."
    )
    if run.state in ("failed", "cancelled"):
        st.warning(f"This run is incomplete: its job ended as {run.state}.")
    if not scores:
        st.info("The curves appear when the first network is trained.")
        return
    figure = f1_curves(scores, study.languages, split, run.settings["rounds"]["count"])
    show_chart(figure, "f1-by-round")
    st.caption(f"{_ARMS_EXPLAINED} {_RIVALS_EXPLAINED} {BANDS}")
    rows = [
        result.cells() | {"Language": language_name(result.language)} for result in summarize(scores, study.languages)
    ]
    if rows:
        st.dataframe(rows, hide_index=True)
        st.caption(
            "Macro F1 at the round that validation chose, ± the standard deviation over seeds. Error reduction is "
            f"the share of the gap from partial to full that an arm closes; a small gap makes it noise. "
            f"One test document is worth about "
            f"{100 / sizes['test']:.1f} points."
        )
    with st.expander("Settings and notices of this run"):
        for notice in run.notices:
            text.note(notice)
        st.json(run.settings)

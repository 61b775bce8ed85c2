"""Infer the consensus, and read it."""

from functools import partial

import streamlit as st

from ratcot.core.presets import DEFAULT_ENCODER
from ratcot.core.settings import METHODS, InferRequest
from ratcot.web import crowd_widgets, doubt_widgets, job_widgets, navigation, session, text
from ratcot.web.document_widgets import MOST_LISTED
from ratcot.web.run_widgets import DEVICES, MODEL_HELP
from ratcot.workspace import consensus_report, results
from ratcot.workspace.jobs import queue_job, study_jobs

ANCHORS = {None: "None", "settled": "Settled documents", "gold": "All gold"}

study, workspace = session.researcher_study(), session.workspace()
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Crowd", width="stretch")
    method = st.selectbox(
        "Method", METHODS, width=170, help="Both kinds of MARTA also read the text; the others count votes."
    )
    with st.popover("More settings"):
        anchor = st.radio(
            "Anchors",
            ANCHORS,
            format_func=ANCHORS.__getitem__,
            help="Their labels and rationales are taken as known, and help to judge the annotators.",
        )
        encoder = st.text_input("Encoder", DEFAULT_ENCODER, help=MODEL_HELP).strip() or DEFAULT_ENCODER
        device = st.selectbox("Device", DEVICES)
    started = st.button("Infer consensus", type="primary")
if started or st.session_state.get("infer-all"):
    with text.refusals_shown():
        for wanted in [method] if started else METHODS[::-1]:
            queue_job(workspace, study, InferRequest(wanted, encoder, device, anchor))
with st.container():
    job_widgets.live(study, "infer", partial(job_widgets.show_unfinished, study))

with workspace.reading():
    inferences = {inference.method: inference for inference in results.inferences(workspace, study)}
    inference = next(iter(inferences.values()), None)
    if inference and len(inferences) > 1:
        # The key changes when a job ends, so that its result is shown.
        done = sum(job.state == "done" for job in study_jobs(workspace, study, "infer"))
        options = [name for name in METHODS if name in inferences]
        shown = st.segmented_control(
            "Consensus shown", options, default=inference.method, key=f"shown-{study.key}-{done}", required=True
        )
        inference = inferences[shown or inference.method]
    if inference:
        doubts = consensus_report.doubts(workspace, study, inference, MOST_LISTED)
        annotators = consensus_report.annotator_rows(workspace, study, inference)
crowd_widgets.follow(list(inferences.values()), inference.method if inference else None)

if inference is None:
    st.info(
        "There is no consensus yet. Once there are annotations, **Infer consensus** finds each document's label, "
        "its important sentences, and how reliable each annotator is."
    )
    navigation.link_to("annotators", "Invite annotators")
    st.stop()

doubt_widgets.show_summary(study, doubts, sum(bool(row["flag"] or row["mark_flag"]) for row in annotators))
left, right = st.columns([3, 5])
with left:
    st.subheader(f"Labels by {inference.method}")
    doubt_widgets.show_list(study, doubts)
with right:
    st.subheader("Annotators' reliability")
    crowd_widgets.show_annotators(annotators)
doubt_widgets.show_document(study, inference, doubts)
left, right = st.columns([3, 2])
with left:
    st.subheader("Whom to trust")
    crowd_widgets.show_intervals(study, annotators)
with right:
    st.subheader("Confidence")
    doubt_widgets.show_confidence(study, doubts)
left, right = st.columns([3, 2])
with left:
    st.subheader("Methods side by side")
    with workspace.reading():
        compared = consensus_report.compare_methods(workspace, study)
    crowd_widgets.show_methods(compared)
    st.button("Infer with all four methods", key="infer-all")
with right:
    st.subheader("Convergence")
    crowd_widgets.show_convergence(inference)
navigation.link_to("train", "Next: train both views")

"""Infer the consensus, and read it."""

from functools import partial

import streamlit as st

from ratcot.core.settings import DEFAULT_ENCODER, METHODS, InferRequest
from ratcot.web import crowd_widgets, job_widgets, navigation, session, text
from ratcot.web.run_widgets import DEVICES, MODEL_HELP
from ratcot.workspace import results
from ratcot.workspace.jobs import queue_job

study, workspace = session.researcher_study(), session.workspace()
st.title("Crowd")
with st.container(horizontal=True, vertical_alignment="bottom"):
    method = st.selectbox(
        "Method", METHODS, width=220, help="Both kinds of MARTA also read the text; the others count votes."
    )
    with st.popover("More settings"):
        encoder = st.text_input("Encoder", DEFAULT_ENCODER, help=MODEL_HELP)
        device = st.selectbox("Device", DEVICES)
    started = st.button("Infer consensus", type="primary")
if started:
    with text.refusals_shown():
        queue_job(workspace, study, InferRequest(method, encoder.strip() or DEFAULT_ENCODER, device))
job_widgets.live(study, "infer", partial(job_widgets.show_unfinished, study))

inference = results.newest_inference(workspace, study)
if inference is None:
    st.info(
        "There is no consensus yet. Once there are annotations, **Infer consensus** finds each document's label, "
        "its important sentences, and how reliable each annotator is."
    )
    navigation.link_to("annotators", "Invite annotators")
else:
    crowd_widgets.show_consensus(study, inference)
    navigation.link_to("train", "Next: train both views")

"""One document's attention in both languages, against what people marked."""

from functools import partial

import streamlit as st

from ratcot.core.settings import ARMS
from ratcot.web import document_widgets, job_widgets, navigation, run_widgets, session, text
from ratcot.workspace import results

SPLITS = {"test": "Test", "val": "Validation", "train": "Training"}

study, workspace = session.researcher_study(), session.workspace()
st.title("Explore")
runs = results.study_runs(workspace, study)
trained = {run.key: {score.checkpoint for score in results.run_scores(workspace, run.key)} for run in runs}
runs = [run for run in runs if trained[run.key]]
if not runs:
    st.info("There is no attention to show until a network is trained.")
    navigation.link_to("train", "Train both views")
    job_widgets.live(study, "train", partial(job_widgets.show_unfinished, study))
    st.stop()

columns = st.columns([3, 2, 1.1, 1.7, 3])
with columns[0]:
    run = run_widgets.choose_run(runs)
arm = columns[1].selectbox("Arm", [arm for arm in ARMS[::-1] if any(c.arm == arm for c in trained[run.key])])
seed = columns[2].selectbox("Seed", sorted({c.seed for c in trained[run.key] if c.arm == arm}))
split = columns[3].selectbox("Split", SPLITS, format_func=SPLITS.__getitem__)
ids = results.run_document_ids(workspace, run.key, split, document_widgets.MOST_LISTED)
identifier = columns[4].selectbox("Document", ids, accept_new_options=True, help="Pick one, or type any id.")

found = results.run_view(workspace, study, run.key, identifier or "")
if found is None:
    text.message("error", f"This run saw no document {identifier!r}. Check the id, or train again to include it.")
else:
    seen, stored = found
    chosen = [item for item in stored if (item.checkpoint.arm, item.checkpoint.seed) == (arm, seed)]
    document_widgets.show_attention(study, seen, chosen)

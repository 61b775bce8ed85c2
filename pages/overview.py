"""Where a study stands along the path, and its exports."""

from functools import partial

import streamlit as st

from ratcot.core.study import language_name
from ratcot.web import job_widgets, navigation, session, text
from ratcot.workspace import results
from ratcot.workspace.exporting import export_bytes
from ratcot.workspace.studies import study_counts

study, workspace = session.researcher_study(), session.workspace()
counts = study_counts(workspace, study)
inference = results.newest_inference(workspace, study)
finished = sum(run.state == "done" for run in results.study_runs(workspace, study))

text.heading(study.name)
text.note(f"Labels: {', '.join(study.labels)}. Views: {' and '.join(map(language_name, study.languages))}.")

simulated = f", {counts.simulated_annotations:,} of them simulated" if counts.simulated_annotations else ""
steps = [
    ("documents", "Add documents", counts.documents, f"{counts.documents:,} documents, {counts.with_gold:,} with gold"),
    ("annotators", "Invite annotators", counts.annotations, f"{counts.annotations:,} annotations{simulated}"),
    ("crowd", "Infer consensus", inference, f"Inferred by {inference.method}" if inference else "Not yet"),
    ("train", "Train both views", finished, f"Finished runs: {finished}" if finished else "Not yet"),
    ("explore", "Explore attention", finished, "Heatmaps are ready" if finished else "After training"),
]
with st.container(border=True, gap="xsmall"):
    for number, (page, action, done, state) in enumerate(steps, start=1):
        badge, link, summary = st.columns([1, 2.2, 4], vertical_alignment="center")
        badge.badge(f"Step {number}", icon=":material/check:" if done else None, color="green" if done else "gray")
        with link:
            navigation.link_to(page, action)
        summary.caption(state)

job_widgets.live(study, None, partial(job_widgets.show_unfinished, study))

st.subheader("Download as JSON Lines")
available = {
    "documents": counts.documents,
    "annotations": counts.annotations,
    "consensus": inference,
    "workers": counts.annotations,
    "metrics": finished,
    "predictions": finished,
}
with st.container(horizontal=True):
    for what, exists in available.items():
        content = partial(export_bytes, workspace, study, what)
        st.download_button(
            what.capitalize(),
            content,
            f"{what}.jsonl",
            "application/jsonl",
            icon=":material/download:",
            disabled=not exists,
        )

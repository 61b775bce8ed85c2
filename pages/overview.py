"""Where a study stands along the path, its exports and its labels."""

from functools import partial

import streamlit as st

from ratcot.core.study import language_name
from ratcot.formats.writing import FILE_FORMATS, TOOL_FORMATS
from ratcot.web import editing_widgets, job_widgets, navigation, session, text
from ratcot.workspace import results
from ratcot.workspace.exporting import EXPORTS, export_bytes
from ratcot.workspace.studies import study_counts

study, workspace = session.researcher_study(), session.workspace()
counts = study_counts(workspace, study)
inference = results.newest_inference(workspace, study)
finished = sum(run.state == "done" for run in results.study_runs(workspace, study))

text.heading(study.name)
text.note(f"Labels: {', '.join(study.labels)}. Views: {' and '.join(map(language_name, study.languages))}.")
editing_widgets.show_outcome()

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

st.subheader("Download")
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    formats = FILE_FORMATS | TOOL_FORMATS
    chosen = st.selectbox(
        "Format", formats, format_func=lambda name: formats[name].title, label_visibility="collapsed", width=200
    )
    pseudonyms = st.checkbox("Replace annotators' names with pseudonyms")
available = {"documents": counts.documents, "consensus": inference, "metrics": finished, "predictions": finished}
with st.container(horizontal=True):
    for what in ["annotations"] if chosen in TOOL_FORMATS else EXPORTS:
        st.download_button(
            what.capitalize(),
            partial(export_bytes, workspace, study, what, chosen, pseudonyms=pseudonyms),
            f"{what}{f'-{chosen}' * (chosen in TOOL_FORMATS)}.{formats[chosen].suffix}",
            formats[chosen].media_type,
            icon=":material/download:",
            disabled=not available.get(what, what in ("payments", "skips") or counts.annotations),
        )

st.subheader("Labels")
editing_widgets.labels(study)
st.divider()
editing_widgets.delete_study(study)

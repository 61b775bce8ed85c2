"""Where a study stands along the path, its exports and its labels."""

from functools import partial

import streamlit as st

from ratcot.core.study import language_name
from ratcot.formats.writing import FILE_FORMATS, TOOL_FORMATS
from ratcot.web import editing_widgets, job_widgets, path_widgets, session, text
from ratcot.workspace import exploring, results
from ratcot.workspace.exporting import EXPORTS, export_bytes
from ratcot.workspace.studies import study_counts

study, workspace = session.researcher_study(), session.workspace()
counts = study_counts(workspace, study)
inference = results.newest_inference(workspace, study)
runs = [run for run in results.study_runs(workspace, study) if run.state == "done"]
finished = len(runs)

text.heading(study.name)
text.note(f"Labels: {', '.join(study.labels)}. Views: {' and '.join(map(language_name, study.languages))}.")
editing_widgets.show_outcome()

path_widgets.show_path(counts, inference, finished, job_widgets.is_training(study))
job_widgets.live(study, None, partial(job_widgets.show_unfinished, study))

st.subheader("Download")
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    formats = FILE_FORMATS | TOOL_FORMATS
    chosen = st.selectbox(
        "Format", formats, format_func=lambda name: formats[name].title, label_visibility="collapsed", width=200
    )
    pseudonyms = st.checkbox("Replace annotators' names with pseudonyms")
available: dict[str, object] = {
    "documents": counts.documents,
    "consensus": inference,
    "metrics": finished,
    "predictions": finished,
}
available["figures"] = runs and exploring.is_measured(workspace, runs[0].key)
with st.container(horizontal=True):
    for what in ["annotations"] if chosen in TOOL_FORMATS else EXPORTS:
        st.download_button(
            what.capitalize(),
            partial(export_bytes, workspace, study, what, chosen, pseudonyms=pseudonyms),
            f"{what}{f'-{chosen}' * (chosen in TOOL_FORMATS)}.{formats[chosen].suffix}",
            formats[chosen].media_type,
            icon=":material/download:",
            disabled=not available.get(what, what in ("payments", "skips") or counts.annotations),
            on_click="ignore",
        )

st.subheader("Labels")
editing_widgets.labels(study)
st.divider()
editing_widgets.delete_study(study)

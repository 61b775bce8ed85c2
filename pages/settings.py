"""What annotators are asked, how documents are handed out, and how quality is checked."""

import streamlit as st

from ratcot.web import navigation, session, settings_widgets, text
from ratcot.workspace.studies import configure_study

study = session.researcher_study()
st.title("Settings")
with st.form(f"settings-{study.key}", border=False):
    left, right = st.columns(2, gap="medium")
    changes: settings_widgets.Changes = {}
    for column, title, part in (
        (left, "The task", settings_widgets.task),
        (left, "Completion codes", settings_widgets.codes),
        (right, "Assignment", settings_widgets.assignment),
        (right, "Quality", settings_widgets.quality),
    ):
        with column.container(border=True):
            st.subheader(title)
            changes |= part(study)
    saved = st.form_submit_button("Save", type="primary")
if saved:
    with text.refusals_shown():
        configure_study(session.workspace(), study, **changes)
        st.session_state["settings saved"] = True
        st.rerun()  # to show the documents that were drawn
if st.session_state.pop("settings saved", False):
    text.message("success", "Saved. Annotators see it from their next document on.")
navigation.link_to("annotators", "Next: invite annotators")

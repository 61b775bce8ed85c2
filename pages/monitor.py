"""The collection as it goes on: progress, agreement and each annotator's work."""

from functools import partial

import streamlit as st

from ratcot.web import monitor_widgets, navigation, session
from ratcot.workspace.exporting import export_bytes

REFRESH_SECONDS = 3

study = session.researcher_study()
with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Monitor", width="stretch")
    monitor_widgets.state_switch(study)
    with st.popover("Manage an annotator"):
        monitor_widgets.manage_annotator(study)
    payments = partial(export_bytes, session.workspace(), study, "payments", "csv")
    st.download_button("Payments", payments, "payments.csv", "text/csv", icon=":material/download:", on_click="ignore")


@st.fragment(run_every=REFRESH_SECONDS)
def refresh() -> None:
    monitor_widgets.show_collection(session.researcher_study())


refresh()
navigation.link_to("crowd", "Next: infer the consensus")

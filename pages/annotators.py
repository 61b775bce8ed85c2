"""Invite annotators, and set what they see."""

import streamlit as st

from ratcot.web import navigation, session, text
from ratcot.workspace import access, results
from ratcot.workspace.studies import MOST_ANNOTATIONS_PER_DOCUMENT, configure_study

study, workspace = session.researcher_study(), session.workspace()
st.title("Annotators")
left, right = st.columns(2)

with left:
    with st.form("invite", clear_on_submit=True):
        name = st.text_input("Annotator's name", help="A name that is already here gets another link.")
        invited = st.form_submit_button("Create link", type="primary")
    if invited:
        with text.refusals_shown():
            link = access.invite(workspace, study, name, session.base_url())
            text.message("success", f"Send this link to {name.strip()}. It is shown only once.")
            st.code(link, language=None, wrap_lines=True)
            st.caption(
                "Opening it in this browser signs you out as the researcher, so try it in a private window. "
                "Other machines reach it only if the server was started with `--host`."
            )

with right, st.form(f"settings-{study.key}"):
    guidelines = st.text_area("Guidelines", study.guidelines, key=f"guidelines-{study.key}")
    wanted = st.number_input(
        "Annotations for each document",
        1,
        MOST_ANNOTATIONS_PER_DOCUMENT,
        study.annotations_per_document,
        key=f"wanted-{study.key}",
        help="A document with this many is offered to no one else. Imported annotations count; simulated ones do not.",
    )
    if st.form_submit_button("Save"):
        configure_study(workspace, study, guidelines, wanted)
        text.message("success", "Saved.")

annotators = [a for a in results.annotators(workspace, study) if a.invited or a.annotations]
if annotators:
    kinds = ["simulated" if a.simulated else "invited" if a.invited else "" for a in annotators]
    rows = [{"Name": a.name, "Annotations": a.annotations, "Kind": k} for a, k in zip(annotators, kinds, strict=True)]
    st.dataframe(rows, hide_index=True)
    navigation.link_to("crowd", "Next: infer the consensus")
else:
    st.info("No one is invited yet. Enter a name above to get a personal link.")
    navigation.link_to("annotate", "Or annotate yourself")

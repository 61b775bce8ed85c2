"""Create a study."""

import streamlit as st

from ratcot.web import navigation, session, text
from ratcot.workspace.studies import configure_study, create_study

session.require_researcher()
st.title("New study")
st.markdown("A study is a set of documents and the labels that they can get. You add the documents next.")
with st.form("new study", width=720):
    name = st.text_input("Name")
    labels = st.text_input("Labels", placeholder="negative, positive", help="Two or more, with commas between them.")
    language = st.text_input(
        "Language of the documents", "en", help="English is paired with French; others with English."
    )
    guidelines = st.text_area("Guidelines for annotators", placeholder="Optional")
    submitted = st.form_submit_button("Create study", type="primary")
if submitted:
    with text.refusals_shown():
        study = create_study(session.workspace(), name, labels.split(","), language)
        session.switch_study(configure_study(session.workspace(), study, guidelines))
        navigation.go_to("documents")

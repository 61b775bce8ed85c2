"""Upload documents, and browse them."""

import math

import streamlit as st

from ratcot.web import document_widgets, navigation, session, text
from ratcot.workspace import results
from ratcot.workspace.importing import import_uploads
from ratcot.workspace.studies import study_counts

PAGE_SIZE = 100

study, workspace = session.researcher_study(), session.workspace()
st.title("Documents")
with st.form("upload", clear_on_submit=True):
    files = st.file_uploader("CSV, JSON Lines (also gzipped) or an ERASER archive", accept_multiple_files=True)
    st.caption("A CSV file needs a `text` column, and may have `id`, `label` and `split`. An import is all or nothing.")
    submitted = st.form_submit_button("Import", type="primary")
if submitted:
    with text.refusals_shown(), st.spinner("Importing"):
        text.message("success", str(import_uploads(workspace, study, [(f.name, f.getvalue()) for f in files])))

counts = study_counts(workspace, study)
if not counts.documents:
    st.info("This study has no documents yet. Choose a file above, then press Import.")
    st.stop()
navigation.link_to("annotators", "Next: invite annotators")

st.subheader(f"{counts.documents:,} in this study, {counts.translated:,} translated")
pages = math.ceil(counts.documents / PAGE_SIZE)
page = st.number_input(f"Page, of {pages:,}", 1, pages, width=160) if pages > 1 else 1
documents = list(results.documents_in_order(workspace, study, (page - 1) * PAGE_SIZE, PAGE_SIZE))
rows = [
    {"Id": d.id, "Gold": d.label, "Split": d.split, "Sentences": d.source.sentence_count, "Text": d.source.text[:200]}
    for d in documents
]
document_widgets.show_marks(study, documents[document_widgets.choose_row(rows, f"documents-{study.key}-{page}")])

"""A stored consensus on a page."""

from typing import Any

import streamlit as st

from ratcot.core.consensus import Inference
from ratcot.core.study import Study
from ratcot.web import document_widgets, session
from ratcot.workspace import results


def show_consensus(study: Study, inference: Inference) -> None:
    if inference.newer_annotations:
        st.warning(f"Annotations since this consensus: {inference.newer_annotations:,}. Infer it again to count them.")
    if not inference.converged:
        st.warning(f"This consensus had not converged after {inference.iterations} iterations.")
    left, right = st.columns([5, 6])
    with left:
        st.subheader(f"Labels by {inference.method}")
        identifier = _choose_document(inference)
    with right:
        st.subheader("Annotators' reliability")
        _show_workers(inference, len(study.labels))
    document = results.find_document(session.workspace(), study, identifier)
    if document is not None:
        st.subheader("Sentence importance")
        document_widgets.show_marks(study, document)


def _share(help: str) -> Any:
    return st.column_config.ProgressColumn(width=110, help=help, format="%.2f", min_value=0, max_value=1, color="blue")


def _choose_document(inference: Inference) -> str:
    documents = results.most_doubtful(session.workspace(), inference, document_widgets.MOST_LISTED)
    rows = [
        {
            "Document": identifier,
            "Label": d.verdict,
            "Confidence": d.confidence,
            "Votes": d.annotations,
        }
        for identifier, d in documents.items()
    ]
    columns = {"Confidence": _share("The probability of this label.")}
    return list(documents)[
        document_widgets.choose_row(rows, f"consensus-{inference.key}", columns, "The most doubtful come first. ")
    ]


def _show_workers(inference: Inference, labels: int) -> None:
    workers = results.inferred_workers(session.workspace(), inference)
    rows = [
        {"Annotator": name, "Votes": w.annotations, "Reliability": w.reliability.mean}
        | ({} if w.sensitivity is None else {"Finds": w.sensitivity, "Leaves": w.specificity})
        for name, w in sorted(workers.items(), key=lambda item: item[1].reliability.mean)
    ]
    columns = {
        "Reliability": _share("How often their label is right."),
        "Finds": st.column_config.NumberColumn(help="The share of rationales that they mark.", format="%.2f"),
        "Leaves": st.column_config.NumberColumn(help="The share of other sentences that they leave.", format="%.2f"),
    }
    st.dataframe(rows, hide_index=True, column_config=columns, height=document_widgets.table_height(rows))
    st.caption(f"The least reliable come first. Guessing gives {1 / labels:.2f}, and much less is contrary.")

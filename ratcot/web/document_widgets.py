"""One document on a page: people's marks, and the networks' attention."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from ratcot.charts.heatmap import attention_heatmap
from ratcot.charts.marks import marks_table
from ratcot.charts.rationales import human_rationales
from ratcot.core.documents import Document
from ratcot.core.runs import RunDocument, StoredPrediction
from ratcot.core.study import Study
from ratcot.web import components, session
from ratcot.workspace import results

MOST_LISTED = 2000


def table_height(rows: Sequence[object]) -> int:
    """In pixels: a header and up to seven rows."""
    return 33 * (min(len(rows), 7) + 1) + 3


def choose_row(rows: list[dict[str, Any]], key: str, columns: dict[str, Any] | None = None, hint: str = "") -> int:
    """A table of documents, of which one is always chosen."""
    table = st.dataframe(
        rows,
        hide_index=True,
        column_config=columns,
        height=table_height(rows),
        on_select="rerun",
        selection_mode="single-row-required",
        placeholder="",
        key=key,
    )
    st.caption(f"{hint}Select a row to read its document below.")
    return next((row for row in table.selection.rows if row < len(rows)), 0)


def show_marks(study: Study, document: Document) -> None:
    crowd = results.crowd_view(session.workspace(), study, document)
    components.heatmap(marks_table(document, crowd.annotations, crowd.consensus), "marks")


def show_attention(study: Study, seen: RunDocument, stored: Sequence[StoredPrediction]) -> None:
    """`stored` holds one arm and seed."""
    crowd = results.crowd_view(session.workspace(), study, seen.document)
    rationales = human_rationales(seen.document, crowd.annotations, crowd.consensus)
    left, right = st.columns(2)
    rounds = sorted({item.checkpoint.round for item in stored})
    complete = [n for n in rounds if sum(item.checkpoint.round == n for item in stored) == len(study.languages)]
    chosen = None
    if len(rounds) > 1 and complete:
        options = [None, *complete]
        chosen = left.radio(
            "Round", options, format_func=lambda n: "Selected" if n is None else str(n), horizontal=True
        )
    shown = None
    if rationales:
        shown = rationales[right.radio("Human rationale", rationales, horizontal=True)]
    else:
        right.caption("No one has marked a rationale in this document.")

    def pick(language: str) -> StoredPrediction | None:
        own = [item for item in stored if item.checkpoint.language == language]
        fitting = [item for item in own if (item.selected if chosen is None else item.checkpoint.round == chosen)]
        return next(iter(fitting or own[::-1]), None)  # until validation has chosen, the latest round

    source, target = map(pick, study.languages)
    if source is None or target is None:
        st.info("This document's attention is stored when the arm has finished. Test documents have theirs now.")
        return
    components.heatmap(attention_heatmap(seen, (source, target), shown), "attention")

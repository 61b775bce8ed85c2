"""The browser components in assets/."""

from functools import cache
from typing import Any
from urllib.parse import quote

import streamlit as st

from ratcot.core.resources import APP_FOLDER
from ratcot.core.study import Person, Study


@cache
def _component(name: str) -> Any:
    sources = {kind: APP_FOLDER / "assets" / f"{name}.{kind}" for kind in ("html", "css", "js")}
    html, css, js = (path.read_text("utf-8") if path.exists() else None for path in sources.values())
    return st.components.v2.component(f"ratcot_{name}", html=html, css=css, js=js)


def annotation_form(study: Study, person: Person) -> None:
    """It fetches and posts by itself, so annotating causes no rerun."""
    data = {
        "api": f"/api/studies/{quote(study.name, safe='')}",
        "annotator": person.name,
        "language": study.language,
        "labels": study.labels,
        "guidelines": study.guidelines,
    }
    _component("annotate")(data=data, key=f"annotate-{study.key}")


def heatmap(html: str, key: str) -> None:
    """`html` must come from `ratcot.charts.heatmap`, which escapes all text."""
    _component("heatmap")(data={"html": html}, key=key)

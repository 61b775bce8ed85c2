"""Who is asking, and about which study."""

from functools import cache

import streamlit as st

from ratcot.core.people import Person
from ratcot.core.study import Study
from ratcot.workspace import access
from ratcot.workspace.studies import Workspace, all_studies
from ratcot.workspace.trying import WarmModels

COOKIE = "ratcot_sign_in"
_STUDY = "study"  # its key in the session, and its name in the address


@cache
def workspace() -> Workspace:
    return Workspace()


@cache
def warm_models() -> WarmModels:
    return WarmModels(workspace())


def person() -> Person | None:
    """Streamlit shows only the cookie of the first request, so the database is asked on every rerun."""
    return access.signed_in(workspace(), st.context.cookies.get(COOKIE))


def require_person() -> Person:
    """Navigation lists only the pages of a person's role. Each page checks again."""
    return person() or st.stop()


def require_researcher() -> Person:
    visitor = require_person()
    return visitor if visitor.is_researcher else st.stop()


def study_of(visitor: Person) -> Study:
    """An annotator's own study, or the one that the researcher has chosen."""
    return access.study_for(workspace(), visitor, visitor.study or st.session_state[_STUDY])


def researcher_study() -> Study:
    return study_of(require_researcher())


def choose_study() -> bool:
    """Show the sidebar's choice of study. False if there is none to choose."""
    names = [study.name for study in all_studies(workspace())]
    if not names:
        return False
    wanted = st.session_state.pop("next_study", None) or st.session_state.get(_STUDY) or st.query_params.get(_STUDY)
    st.session_state[_STUDY] = wanted if wanted in names else names[0]
    chosen = st.sidebar.selectbox("Study", names, key=_STUDY)
    if _STUDY not in st.query_params:
        st.query_params[_STUDY] = chosen
    elif st.query_params[_STUDY] != chosen:
        st.query_params.from_dict({_STUDY: chosen})  # the rest of the address was about another study
    return True


def switch_study(study: Study) -> None:
    """From the next rerun on."""
    st.session_state["next_study"] = study.name


def sign_out() -> None:
    access.sign_out(workspace(), st.context.cookies.get(COOKIE))

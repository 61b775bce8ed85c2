"""Start a run, and follow its F1 round by round."""

import streamlit as st

from ratcot.core.jobs import Job
from ratcot.web import job_widgets, navigation, run_widgets, session, text
from ratcot.workspace import results
from ratcot.workspace.jobs import queue_job

study, workspace = session.researcher_study(), session.workspace()
st.title("Train")
with text.refusals_shown():
    if request := run_widgets.training_form():
        queue_job(workspace, study, request)


def show(jobs: list[Job]) -> None:
    with st.container():
        job_widgets.show_unfinished(study, jobs)
    if runs := results.study_runs(workspace, study):
        run_widgets.show_scores(study, runs)
        navigation.link_to("compare", "Next: compare the arms with each other and with people")
    elif not any(job.active for job in jobs):
        st.info("There is no run yet. **Start training** translates what is missing, then trains both languages.")


job_widgets.live(study, "train", show)

"""Start a run, follow it round by round, and keep the runs in order."""

import streamlit as st

from ratcot.core.jobs import Job
from ratcot.web import editing_widgets, job_widgets, navigation, run_list_widgets, run_widgets, session
from ratcot.web.training_form import training_form
from ratcot.workspace import results

study, workspace = session.researcher_study(), session.workspace()
st.title("Train")
editing_widgets.show_outcome()
training_form(study)


def show(jobs: list[Job]) -> None:
    with st.container():
        job_widgets.show_unfinished(study, jobs)
    if runs := results.study_runs(workspace, study):
        run_widgets.show_scores(study, runs)
        navigation.link_to("compare", "Next: compare the arms with each other and with people")
    elif not any(job.active for job in jobs):
        st.info("There is no run yet. **Start training** translates what is missing, then trains both languages.")


job_widgets.live(study, "train", show)
if all_runs := results.study_runs(workspace, study):
    st.header("All runs")
    run_list_widgets.show_runs(study, all_runs)

"""A study's job as it waits, runs or breaks, on whichever page started it."""

import streamlit as st

from consurv.methods import MAIN
from consurv.plots.training import loss_figure
from consurv.present.escaping import markdown
from consurv.study.records import Study
from consurv.words import counted
from consurv_dashboard.widgets import show_error, show_figure
from consurv_dashboard.workspace import session
from consurv_dashboard.workspace.jobs import Job
from consurv_dashboard.workspace.library import Entry
from consurv_dashboard.workspace.queues import JOBS, MAPS, queue_of
from consurv_dashboard.workspace.tasks import DOING


def show_follow_up(kind: str | None = None) -> bool:
    """Show the current study's job, and say whether one is in hand.

    With `kind`, a job that broke is shown only if it was of that kind.
    The page runs again when the job ends.
    """
    entry, job = session.current(), session.job()
    if entry is None or job is None:
        return False
    if job.active:
        show_running(entry)
    elif job.state in ("failed", "interrupted") and kind in (None, job.task.kind):
        show_broken(entry, job)
    return job.active


@st.fragment(run_every=1)
def show_running(entry: Entry) -> None:
    job = JOBS.job(entry)
    if job is None or not job.active:
        st.rerun()
    progress = JOBS.progress(entry)
    if ahead := JOBS.ahead_of(entry):
        words = f"Waiting for {counted(ahead, 'other run')} to finish"
    elif progress:
        words = progress.message
    else:
        words = "Getting ready"
    st.progress(min(max(progress.fraction, 0.0), 1.0) if progress else 0.0, markdown(words))
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_cancel(entry, job)
        st.caption("You can leave this page or close the browser. The run carries on.")
    if job.task.kind == "train" and progress and progress.losses:
        show_figure(loss_figure(progress.losses), "live-loss-curves")


def map_ready(study: Study) -> bool:
    """Whether the current study has its map. If not, say so, and run the page again once it has."""
    if MAIN not in study.maps and (entry := session.current()):
        job = MAPS.job(entry)
        if job and not job.active and job.state != "done":
            show_broken(entry, job)
        else:
            st.info(
                "The map is being drawn, and will appear by itself. The first one after "
                "installing takes about a minute. The other results are ready.",
                icon=":material/hourglass_top:",
            )
            _await_map(entry, session.study_key())
    return MAIN in study.maps


@st.fragment(run_every=1)
def _await_map(entry: Entry, shown: str) -> None:
    job = MAPS.job(entry)
    if session.key_of(entry) != shown or (job and not job.active and job.state != "done"):
        st.rerun()


def show_broken(entry: Entry, job: Job) -> None:
    if job.state == "cancelled":
        st.info(f"{DOING[job.task.kind]} was cancelled.")
    else:
        show_error(f"{DOING[job.task.kind]} did not finish. {job.message}")
    offer_restart(entry, job)


def offer_cancel(entry: Entry, job: Job) -> None:
    if _controls(entry, job) and st.button("Cancel", key=f"cancel-{entry.id}"):
        queue_of(job.task).cancel(entry)
        st.rerun()


def offer_restart(entry: Entry, job: Job) -> None:
    if _controls(entry, job) and st.button("Start again", key=f"again-{job.task.kind}-{entry.id}"):
        queue_of(job.task).submit(entry, job.task)
        st.rerun()


def _controls(entry: Entry, job: Job) -> bool:
    """Whoever has the link may add to a study, but only its maker stops or repeats its training."""
    return job.task.kind != "train" or session.visitor().manages(entry)

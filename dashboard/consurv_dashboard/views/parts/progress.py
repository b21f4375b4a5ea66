"""A study's job as it waits, runs or breaks, on whichever page started it."""

import streamlit as st

from consurv.plots.training import loss_figure
from consurv.present.escaping import markdown
from consurv.words import counted
from consurv_dashboard.widgets import show_error, show_figure
from consurv_dashboard.workspace import session
from consurv_dashboard.workspace.jobs import Job
from consurv_dashboard.workspace.library import Entry

_DOING = {"train": "Training", "methods": "Adding methods", "controls": "Drawing the control maps"}


def show_follow_up(kind: str | None = None) -> bool:
    """Show the current study's job, and say whether one is in hand.

    With `kind` ("methods" or "controls"), a job that broke is shown only if it was of that kind.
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
    job = session.QUEUE.job(entry)
    if job is None or not job.active:
        st.rerun()
    progress = session.QUEUE.progress(entry)
    if ahead := session.QUEUE.ahead_of(entry):
        words = f"Waiting for {counted(ahead, 'other run')} to finish"
    elif progress:
        words = progress.message
    else:
        words = "Getting ready (the first run after installing takes about a minute longer)"
    st.progress(min(max(progress.fraction, 0.0), 1.0) if progress else 0.0, markdown(words))
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_cancel(entry, job)
        st.caption("You can leave this page or close the browser. The run carries on.")
    if job.task.kind == "train" and progress and progress.losses:
        show_figure(loss_figure(progress.losses), "live-loss-curves")


def show_broken(entry: Entry, job: Job) -> None:
    if job.state == "cancelled":
        st.info(f"{_DOING[job.task.kind]} was cancelled.")
    else:
        show_error(f"{_DOING[job.task.kind]} did not finish. {job.message}")
    offer_restart(entry, job)


def offer_cancel(entry: Entry, job: Job) -> None:
    if _controls(entry, job) and st.button("Cancel", key=f"cancel-{entry.id}"):
        session.QUEUE.cancel(entry)
        st.rerun()


def offer_restart(entry: Entry, job: Job) -> None:
    if _controls(entry, job) and st.button("Start again", key=f"again-{entry.id}"):
        session.QUEUE.submit(entry, job.task)
        st.rerun()


def _controls(entry: Entry, job: Job) -> bool:
    """Whoever has the link may add to a study, but only its maker stops or repeats its training."""
    return job.task.kind != "train" or session.visitor().manages(entry)

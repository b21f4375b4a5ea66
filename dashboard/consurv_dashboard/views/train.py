"""Train: one button, the run as it goes, and what came of it."""

import streamlit as st

from consurv.errors import InputError
from consurv.evaluation.comparison import verdict_text
from consurv.methods import MAIN
from consurv.plots.training import loss_figure
from consurv.present.escaping import markdown
from consurv.present.training import headline_figures
from consurv.study.records import Study
from consurv_dashboard.views.parts.progress import show_broken, show_follow_up, show_running
from consurv_dashboard.views.parts.training_form import offer_training
from consurv_dashboard.widgets import show_error, show_figure, show_notices
from consurv_dashboard.workspace import session

NEXT_PAGES = {
    "embedding": "See the map",
    "subgroups": "Check subgroups' curves",
    "patient": "Look at one patient",
    "predictors": "See what matters",
    "performance": "Compare methods",
}


def offer_upgrade(study: Study) -> None:
    st.markdown(
        "An earlier version of ConSurv trained this study, and its results are as they were. "
        "Train it again for today's model and for the calculator."
    )
    try:
        cohort = study.cohort.as_competing()
    except InputError as error:
        show_error(error)
        return
    if competing := cohort.reading.endpoint.competing_name:
        st.markdown(f"The new study counts {markdown(competing)} as a competing event.")
    offer_training(cohort, study)


def show_result(study: Study) -> None:
    show_notices(study.notices)
    figures = headline_figures(study)
    for column, figure in zip(st.columns(len(figures), border=True), figures, strict=True):
        column.metric(markdown(figure.label), figure.value)
        column.markdown(markdown(figure.meaning))
        column.caption(figure.interval)
    st.markdown(markdown(verdict_text(study.comparison)))
    with st.container(horizontal=True):
        for page, label in NEXT_PAGES.items():
            st.page_link(f"views/{page}.py", label=label, icon=":material/arrow_forward:")
    show_follow_up()
    st.subheader("How the five models learned")
    show_figure(loss_figure(study.methods[MAIN].losses), "loss-curves")
    st.caption(
        "A pair of lines a model. Training stops early if the validation misfit clearly rises."
    )


def show_page() -> None:
    entry, job, cohort = session.current(), session.job(), session.cohort()
    if entry is None and cohort is None:
        st.info("There is nothing to train on yet. Upload a cohort, or pick an example.")
        st.page_link("views/cohort.py", label="Choose a cohort", icon=":material/arrow_forward:")
    elif cohort and (entry is None or session.has_new_cohort()):
        offer_training(cohort)
        if entry:
            st.caption(f"Your earlier study, **{markdown(entry.name)}**, is kept under Studies.")
    elif entry and entry.finished:
        study = session.load(entry)
        st.caption(session.describe(entry, study))
        if study.trained_in_format == 1:
            offer_upgrade(study)
        else:
            st.success(
                "Training is finished, and the study is saved.", icon=":material/check_circle:"
            )
        show_result(study)
        if study.trained_in_format > 1:
            st.subheader("Try other settings")
            offer_training(study.cohort, study)
    elif entry:
        st.caption(f"Study **{markdown(entry.name)}**")
        if job and job.active:
            show_running(entry)
            return
        if job:
            show_broken(entry, job)
        else:
            show_error("Training never started. Choose the cohort and train on it again.")
        if cohort:
            st.subheader("Or start a new study")
            offer_training(cohort)


st.title("Train")
session.STUDY_WANTED.set()
show_page()

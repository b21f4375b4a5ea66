"""Train: one button, the run as it goes, and what came of it."""

from dataclasses import astuple
from pathlib import PurePath
from typing import Any

import streamlit as st

from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.evaluation.comparison import verdict_text
from consurv.methods import MAIN
from consurv.model.contrast import DONORS, RANGES
from consurv.plots.training import loss_figure
from consurv.present.escaping import markdown
from consurv.present.training import headline_figures, training_plan
from consurv.study.checks import MOST_REPEATS, check_trainable, study_horizon
from consurv.study.records import Settings, Study
from consurv_dashboard.views.parts.progress import show_broken, show_follow_up, show_running
from consurv_dashboard.widgets import kept, show_error, show_figure, show_notices
from consurv_dashboard.workspace import session
from consurv_dashboard.workspace.library import LONGEST_NAME

METHOD_SETTINGS = {
    "beta": (
        "Weight of the contrast (β)",
        "How strongly patients with different outcomes are pushed apart. 0 turns it off.",
    ),
    "sigma": (
        "Clear gap in time (σ)",
        "The gap at which two outcomes count as clearly different, as a share of the "
        "95th-percentile follow-up.",
    ),
    "margin": (
        "Margin",
        "How long before a censoring an event must come for the pair to count, as a share of the "
        "95th-percentile follow-up.",
    ),
    "swap_share": (
        "Swap share",
        "The share of a patient's columns taken from another patient to make their twin.",
    ),
}
NEXT_PAGES = {
    "embedding": "See the map of patients",
    "subgroups": "Check subgroups' curves",
    "patient": "Look at one patient",
    "performance": "Compare with other methods",
}


def ask_settings(cohort: Cohort, start: Settings, key: str) -> tuple[str, Settings]:
    """The study's name and settings. Typed values are checked on Train, and stay on the page."""

    def keep(field: str, default: object) -> dict[str, Any]:
        return kept(f"train-{key}-{field}", default, per_study=False)

    unit = cohort.reading.endpoint.unit
    with st.expander("Advanced settings"):
        left, middle, right, last = st.columns(4)
        usual = PurePath(cohort.reading.file_name).stem.strip() or "Study"
        name = left.text_input(
            "Name of the study", placeholder=usual, max_chars=LONGEST_NAME, **keep("name", "")
        )
        horizon = middle.number_input(
            markdown(f"Horizon ({unit or 'in the unit of the file'})"),
            value=None,
            placeholder=f"{study_horizon(cohort, Settings()):.10g}",
            step=1.0,
            format="%g",
            help="The time at which risks are given and performance is measured. Left empty, it "
            "is a round time that the follow-up supports.",
            **keep("horizon", start.horizon and float(start.horizon)),
        )
        seed = right.number_input(
            "Seed", 0, 2**32 - 1, help="A seed repeats a result.", **keep("seed", start.seed)
        )
        repeats = last.number_input(
            "Repeats",
            1,
            MOST_REPEATS,
            value=None,
            placeholder="By the events",
            help="How often the cross-validation is run, so that the verdict on ConSurv and Cox "
            "does not hang on the seed. The fewer the events, the more it needs.",
            **keep("repeats", start.repeats),
        )
        method = {
            field: column.number_input(
                label,
                float(RANGES[field][0]),
                float(RANGES[field][1]),
                step=0.05,
                format="%g",
                help=meaning,
                **keep(field, float(getattr(start, field))),
            )
            for column, (field, (label, meaning)) in zip(
                st.columns(len(METHOD_SETTINGS)), METHOD_SETTINGS.items(), strict=True
            )
        }
        donor = st.radio(
            "Swap in the values of",
            list(DONORS),
            format_func=DONORS.__getitem__,
            horizontal=True,
            help="The paper swaps a share of 0.3 from random patients.",
            **keep("donor", start.donor),
        )
    return name.strip() or usual, Settings(horizon, seed, donor=donor, repeats=repeats, **method)  # type: ignore[arg-type]


def offer_training(cohort: Cohort, earlier: Study | None = None) -> None:
    try:
        check_trainable(cohort, Settings())
    except InputError as error:
        show_error(error)
        st.page_link("views/cohort.py", label="Change the cohort", icon=":material/arrow_back:")
        return
    reading, introduction = cohort.reading, st.empty()
    key = f"{reading.sha256}-{hash(astuple(reading.choices))}-{earlier.id if earlier else ''}"
    name, settings = ask_settings(cohort, earlier.settings if earlier else Settings(), key)
    try:
        check_trainable(cohort, settings)
        horizon = study_horizon(cohort, settings)
    except InputError as error:
        show_error(error)
        horizon = None
    if earlier:
        introduction.caption("This makes a new study. The present one stays as it is.")
    else:
        introduction.markdown(markdown(training_plan(cohort, horizon)))
    if st.button(
        "Train again" if earlier else "Train",
        type="secondary" if earlier else "primary",
        disabled=horizon is None,
    ):
        session.train(cohort, settings, name)
        st.rerun()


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
    with st.container(horizontal=True, gap="medium"):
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

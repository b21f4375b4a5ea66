"""The Train button, with the settings behind it and whether there are enough patients."""

from pathlib import PurePath
from typing import Any

import streamlit as st

from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.inference.sample_size import sample_size
from consurv.model.contrast import DONORS, RANGES
from consurv.present.escaping import markdown
from consurv.present.sample_size import size_notices
from consurv.present.training import training_plan
from consurv.study.checks import MOST_REPEATS, check_trainable, study_horizon
from consurv.study.records import Settings, Study
from consurv_dashboard.views.parts.r_squared import ask_r_squared
from consurv_dashboard.widgets import kept, show_error, show_notices
from consurv_dashboard.workspace import memory, session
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


def ask_settings(cohort: Cohort, start: Settings, key: str) -> tuple[str, Settings, float | None]:
    """The study's name, its settings, and the R² to assume. What is typed is checked later."""

    def keep(field: str, default: object) -> dict[str, Any]:
        return kept(f"train-{key}-{field}", default, per_study=False)

    unit = cohort.reading.endpoint.unit
    with st.expander("Advanced settings"):
        left, middle, right, last = st.columns(4, vertical_alignment="bottom")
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
            placeholder="Auto",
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
                st.columns(len(METHOD_SETTINGS), vertical_alignment="bottom"),
                METHOD_SETTINGS.items(),
                strict=True,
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
        r_squared = ask_r_squared(**keep("r_squared", None))
    settings = Settings(horizon, seed, donor=donor, repeats=repeats, **method)  # type: ignore[arg-type]
    return name.strip() or usual, settings, r_squared


def offer_training(cohort: Cohort, earlier: Study | None = None) -> None:
    try:
        check_trainable(cohort, Settings())
    except InputError as error:
        show_error(error)
        st.page_link("views/cohort.py", label="Change the cohort", icon=":material/arrow_back:")
        return
    reading, introduction = cohort.reading, st.container()
    # The settings outlast a change of predictors and a mended file, but not a change of unit.
    key = earlier.id if earlier else str(hash((reading.file_name, reading.endpoint.unit)))
    name, settings, r_squared = ask_settings(
        cohort, earlier.settings if earlier else Settings(), key
    )
    try:
        check_trainable(cohort, settings)
        horizon = study_horizon(cohort, settings)
        sample_size(cohort, horizon, r_squared)  # refuses an R² that cannot be
    except InputError as error:
        show_error(error)
        horizon = None
    if earlier:
        introduction.caption("This makes a new study. The present one stays as it is.")
    else:
        introduction.markdown(markdown(training_plan(cohort, horizon)))
        with introduction:
            show_notices([*cohort.notices, *size_notices(cohort, horizon, r_squared)])
    if st.button(
        "Train again" if earlier else "Train",
        type="secondary" if earlier else "primary",
        disabled=horizon is None,
    ):
        session.train(cohort, settings, name)
        memory.forget(f"train-{key}-name", per_study=False)
        memory.remember("r_squared", r_squared)  # for the report
        st.rerun()

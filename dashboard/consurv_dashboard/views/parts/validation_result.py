"""One external validation. Without its patients, as after a refresh, it shows what was stored."""

from dataclasses import replace

import streamlit as st

from consurv.cohort.columns import column_of
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.splits import split_column
from consurv.methods import MAIN
from consurv.plots.aggregates import GRID_CURVES_HELP, binned_map_figure, grid_curves_figure
from consurv.plots.maps import Marks, map_figure
from consurv.present.escaping import markdown
from consurv.present.validation import ValidationAccount, describe_validation, internal_and_external
from consurv.study.performance import grouping_columns, scores_by_group
from consurv.study.records import Study
from consurv.validation.external import Validated, Validation
from consurv.words import counted
from consurv_dashboard.views.parts import measures
from consurv_dashboard.views.parts.subgroup_view import show_subgroups
from consurv_dashboard.widgets import show_figure, show_notices, show_table

NOT_KEPT = "The second cohort's patients are not stored. Validate it again to {}."


def show_validation(study: Study, validation: Validation, patients: Validated | None) -> None:
    account = describe_validation(validation)
    when = account.when
    with st.container(border=True):
        st.markdown(f"**{markdown(validation.reading.file_name)}**: {markdown(account.size)}.")
        st.markdown(markdown(account.finding))
        st.caption(markdown(account.verdict))
    show_notices([*account.notices, *study.notices])

    names = ["Measures", "How the cohorts differ", "Subgroups", "Map"]
    tabs = st.tabs(names, key="validation-section", on_change="rerun")
    sections = (
        lambda: _show_measures(validation, when),
        lambda: _show_differences(validation, account),
        lambda: _show_subgroups(validation, patients, when),
        lambda: _show_map(study, validation, patients, when),
    )
    for tab, show in zip(tabs, sections, strict=True):
        if tab.open:
            with tab:
                show()


def _show_measures(validation: Validation, when: str) -> None:
    measures.show_plots(validation.external, when, "external")
    st.markdown(f"**Measures at {markdown(when)}**, with 95% intervals")
    st.caption("Internal is the study's own cohort, held out. External is the second cohort.")
    shown = [MAIN]
    if rivals := [name for name in validation.external if name != MAIN]:
        best = min(rivals, key=lambda name: validation.external[name].brier.value or 1)
        shown.append(st.segmented_control("Beside ConSurv", rivals, default=best, required=True))
    measures.show_measures(internal_and_external(validation, *shown), "external measures")


def _show_differences(validation: Validation, account: ValidationAccount) -> None:
    show_table(account.differences, "cohort differences", rows=22)
    st.caption(
        "A standardised difference is the gap in standard deviations: under 0.1 is slight, and "
        "above 0.5 large. For a category it is that of the level that differs most."
    )
    described, total = len(validation.profile.columns), len(validation.reading.predictors)
    if described < total:
        st.caption(f"The first {described} of {counted(total, 'predictor')}.")
    left, right = st.columns([3, 2], gap="large")
    with left:
        st.markdown("**Values that the study never saw**")
        if validation.unfamiliar:
            show_table(account.unfamiliar, "unfamiliar values")
            st.caption("These patients are kept. An unseen level tells the model nothing.")
        else:
            st.caption("None: every level is known, and every number within the study's range.")
    with right:
        st.markdown("**From the file to the validation**")
        show_table(account.flow, "second cohort flow")
        if not validation.in_both:
            st.caption("No patient was found in both cohorts.")


def _show_subgroups(validation: Validation, patients: Validated | None, when: str) -> None:
    if patients is None:
        if validation.risk_groups:
            figure = grid_curves_figure(validation.risk_groups, validation.unit)
            show_figure(figure, "external risk groups")
            st.caption(GRID_CURVES_HELP)
        st.info(NOT_KEPT.format("split it by any predictor"))
        return
    cohort, reading = patients.cohort, patients.cohort.reading
    endpoint = replace(reading.endpoint, unit=validation.unit)  # as its times now are
    cohort = replace(cohort, reading=replace(reading, endpoint=endpoint))
    show_subgroups(cohort, patients.curves, validation.horizon, "external", data_key=patients.key)
    with st.expander(
        f"Measures at {markdown(when)} by subgroup", key="external-by-group", on_change="rerun"
    ) as box:
        if box.open:
            column = st.selectbox("Measure each group of", grouping_columns(cohort), width=320)
            split = split_column(column_of(cohort, column))
            predicted = Predictions(cohort.outcome, patients.curves[MAIN])
            groups = scores_by_group(predicted, validation.horizon, split)
            measures.show_groups(groups, "external measures by subgroup")


def _show_map(study: Study, validation: Validation, patients: Validated | None, when: str) -> None:
    if patients is None:
        if validation.map.cells:
            show_figure(binned_map_figure(validation.map, when), "external map")
            st.caption("Where the second cohort lies on the study's map, in cells of 5 or more.")
        st.info(NOT_KEPT.format("see each of them on the map"))
        return
    size = 6 if len(patients.xy) < 3000 else 3.5
    marks = Marks("Second cohort", patients.xy, "diamond", size=size)
    show_figure(map_figure(study.maps[MAIN].xy, marks=[marks]), "external map")
    sample = f" A random {len(patients.xy):,} are drawn." * (
        len(patients.xy) < len(patients.cohort)
    )
    st.caption(
        "Each new patient stands among the study's patients whom the model finds most alike. So "
        "the map shows which kinds of patient the second cohort has, but cannot show that one is "
        f"unlike any in the study: see “How the cohorts differ” for that.{sample}"
    )

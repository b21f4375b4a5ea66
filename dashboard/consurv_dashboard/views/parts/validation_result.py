"""One external validation. Without its patients, as on a later day, it shows what was stored."""

from dataclasses import replace
from functools import partial

import streamlit as st

from consurv.cohort.columns import column_of
from consurv.evaluation.aggregates import BinnedMap
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.splits import split_column
from consurv.methods import MAIN
from consurv.plots.aggregates import binned_map_figure, grid_curves_figure, grid_curves_help
from consurv.plots.maps import MOST_POINTS, Marks, map_figure
from consurv.present.cohort_tables import GAP_HELP
from consurv.present.escaping import markdown
from consurv.present.validation import ValidationAccount, describe_validation, internal_and_external
from consurv.study.model import Model
from consurv.study.performance import grouping_columns, scores_by_group
from consurv.study.records import Study
from consurv.validation.external import Validated, Validation
from consurv.words import counted
from consurv_dashboard.views.parts import measures
from consurv_dashboard.views.parts.recalibration import show_recalibration
from consurv_dashboard.views.parts.subgroup_view import show_subgroups
from consurv_dashboard.widgets import kept, show_figure, show_notices, show_table

NOT_KEPT = "The second cohort's patients are not stored. Validate it again to {}."


def show_validation(
    source: Study | Model, validation: Validation, patients: Validated | None
) -> None:
    account = describe_validation(validation)
    when = account.when
    with st.container(border=True):
        st.markdown(f"**{markdown(validation.reading.file_name)}**: {markdown(account.size)}.")
        st.markdown(markdown(account.finding))
        if account.verdict:
            st.caption(markdown(account.verdict))
    show_notices([*account.notices, *source.notices])

    sections = {
        "Measures": lambda: _show_measures(validation, account),
        "Recalibrate": lambda: show_recalibration(source, validation, patients),
        "How the cohorts differ": lambda: _show_differences(validation, account),
        "Subgroups": lambda: _show_subgroups(validation, patients, when),
    }
    if isinstance(source, Study) and validation.map:
        sections["Map"] = partial(_show_map, source, validation.map, patients, when)
    tabs = st.tabs(list(sections), **kept("validate.section", "Measures", among=sections))
    for tab, show in zip(tabs, sections.values(), strict=True):
        if tab.open:
            with tab:
                show()


def _show_measures(validation: Validation, account: ValidationAccount) -> None:
    when, shown = account.when, [validation.method]
    measures.show_plots(validation.external, when, "external")
    st.markdown(f"**Measures at {markdown(when)}**, with 95% intervals")
    st.caption("Internal is the study's own cohort, held out. External is the second cohort.")
    if rivals := list(validation.external)[1:]:
        best = min(rivals, key=lambda name: validation.external[name].brier.value or 1)
        choice = kept("validate.rival", best, among=rivals)
        shown.append(
            st.segmented_control("Beside ConSurv", rivals, required=True, **choice) or best
        )
    measures.show_measures(internal_and_external(validation, *shown), "external measures", when)
    if account.methods is not None:
        st.markdown("**Against Cox**, in the second cohort")
        measures.show_wrapped(account.methods, "external methods")


def _show_differences(validation: Validation, account: ValidationAccount) -> None:
    show_table(account.differences, "cohort differences", rows=22)
    alone = "A model file holds no patients, so its own cohort cannot stand beside this one."
    st.caption(GAP_HELP if validation.study_profile else alone)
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
        if validation.study_profile and not validation.in_both:
            st.caption("No patient was found in both cohorts.")


def _show_subgroups(validation: Validation, patients: Validated | None, when: str) -> None:
    if patients is None:
        if validation.risk_groups:
            competing = validation.profile.competing_events > 0
            figure = grid_curves_figure(
                validation.risk_groups, validation.unit, competing, exact=True
            )
            show_figure(figure, "external risk groups")
            st.caption(grid_curves_help(competing))
        st.info(NOT_KEPT.format("split it by any predictor"))
        return
    cohort, reading = patients.cohort, patients.cohort.reading
    endpoint = replace(reading.endpoint, unit=validation.unit)  # as its times now are
    cohort = replace(cohort, reading=replace(reading, endpoint=endpoint))
    show_subgroups(cohort, patients.curves, validation.horizon, "external", data_key=patients.key)
    with st.expander(
        f"Measures at {markdown(when)} by subgroup", **kept("validate.by-group", False)
    ) as box:
        if box.open:
            names = grouping_columns(cohort)
            choice = kept("validate.group", names[0], among=names)
            column = st.selectbox("Measure each group of", names, width=320, **choice)
            split = split_column(column_of(cohort, column))
            predicted = Predictions(
                cohort.outcome, patients.curves[validation.method], group=cohort.group
            )
            groups = scores_by_group(predicted, validation.horizon, split)
            measures.show_groups(groups, "external measures by subgroup", validation.method)


def _show_map(study: Study, binned: BinnedMap, patients: Validated | None, when: str) -> None:
    if patients is None or patients.xy is None:
        if binned.cells:
            show_figure(binned_map_figure(binned, when), "external map")
            st.caption("Where the second cohort lies on the study's map, in cells of 5 or more.")
        st.info(NOT_KEPT.format("see each of them on the map"))
        return
    size = 6 if len(patients.xy) < 3000 else 3.5
    marks = Marks("Second cohort", patients.xy, "diamond", size=size)
    show_figure(map_figure(study.maps[MAIN].xy, marks=[marks]), "external map")
    sample = f" A sample of {MOST_POINTS:,} is drawn." * (len(patients.xy) > MOST_POINTS)
    st.caption(
        "Each new patient stands among the study's patients whom the model finds most alike. So "
        "the map shows which kinds of patient the second cohort has, but cannot show that one is "
        f"unlike any in the study: see “How the cohorts differ” for that.{sample}"
    )

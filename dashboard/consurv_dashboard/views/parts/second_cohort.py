"""The form that puts a second cohort on a study's terms: columns, levels, unit and horizon."""

import copy
from functools import partial

import streamlit as st

from consurv.cohort.endpoint.follow_up import DAYS_IN
from consurv.cohort.numerals import to_numbers
from consurv.cohort.records import Choices, Reading
from consurv.errors import InputError
from consurv.matching.columns import Mapping, match_columns, unmatched_levels
from consurv.present.escaping import markdown
from consurv.questions import Question
from consurv.study.records import Study
from consurv.validation.external import (
    SecondCohort,
    check_supported,
    endpoint_notices,
    match_second_cohort,
    new_patients,
)
from consurv.words import counted
from consurv_dashboard.views.parts.cohort_file import Draft, choose_file
from consurv_dashboard.views.parts.cohort_form import ask_outcome, show_problem
from consurv_dashboard.views.parts.measures import ask_horizon
from consurv_dashboard.widgets import show_error, show_notices

MOST_ASKED = 24  # boxes at a time, for columns and for levels


def ask_second_cohort(study: Study) -> tuple[SecondCohort, float] | None:
    """The cohort and the horizon, once nothing is open."""
    draft = choose_file("validate", "The second cohort")
    choices = ask_outcome(draft) if draft else None
    if not (draft and choices):
        return None
    reading = study.cohort.reading
    identity = (study.id, choices.sheet)
    mapping: Mapping = draft.kept("mapping", identity, Mapping)
    said: dict[str, str | None] = draft.kept("study unit", identity, dict)
    try:
        if not _ask_columns(draft, reading, mapping):
            return None
        _ask_levels(draft, choices, reading, mapping)
        if reading.endpoint.unit is None:
            st.selectbox(
                "Unit of time in the study",
                list(DAYS_IN),
                index=None,
                placeholder="Not stated",
                help="The study was trained without one.",
                width=260,
                **draft.bound("study-unit", said.get("unit"), lambda unit: said.update(unit=unit)),
            )
        given = (choices, copy.deepcopy(mapping), said.get("unit"))
        second = draft.kept(
            "second",
            (study.id, given),
            lambda: match_second_cohort(study.cohort, draft.table, *given),
        )
        cohort = draft.kept("new", second, lambda: new_patients(second))
    except InputError as problem:
        if isinstance(problem, Question) and problem.field == "study_unit":
            st.info(f"{markdown(problem.prompt)} Choose it above.", icon=":material/help:")
        else:
            show_problem(draft, problem)
        return None

    own = cohort.reading
    show_notices([*second.scale.notices, *endpoint_notices(reading, own.endpoint, own.choices)])
    in_both = len(second.cohort) - len(cohort)
    st.markdown(
        f"Ready: **{counted(len(cohort), 'patient')}** "
        f"with {counted(cohort.outcome.events, 'event')}"
        + (f", after leaving out {in_both:,} who are in the study too." if in_both else ".")
        + "".join(f" {markdown(note)}" for note in own.notes)
    )
    horizon = ask_horizon(study.horizon, second.scale.unit, f"validate-at-{study.id}", "study")
    horizon = study.horizon if horizon is None else horizon
    try:
        check_supported(study.cohort, second, horizon)
    except InputError as error:
        show_error(error)
        return None
    return second, horizon


def _ask_columns(draft: Draft, reading: Reading, mapping: Mapping) -> bool:
    """Whether every predictor has its column."""

    def choose(name: str, column: str | None) -> None:
        mapping.levels.pop(name, None)
        mapping.columns.pop(name, None)
        if column:
            mapping.columns[name] = column

    table = draft.table
    sources = draft.kept(
        "sources",
        (reading, table.sha256, draft.choices.sheet, dict(mapping.columns)),
        lambda: match_columns(table, reading, mapping),
    )
    lacking = [name for name, source in sources.items() if source is None]
    found = f"{len(sources) - len(lacking):,} of {counted(len(sources), 'predictor')} matched"
    if lacking:
        st.info(
            "The model needs all its predictors. Say which column holds each one below. If one "
            "was not recorded, add it to the file as a blank column.",
            icon=":material/help:",
        )
    # Once the user is at work in it, the box keeps its label and so stays open.
    at_work = bool(lacking or mapping.columns)
    with st.expander("Match the columns" if at_work else f"{found} by name", expanded=at_work):
        if at_work:
            st.caption(f"{found}.")
        asked = {*mapping.columns, *lacking[:MOST_ASKED], *list(sources)[:MOST_ASKED]}
        cells = st.columns(4)
        # Those that needed the user come first, and keep their place once they are answered.
        in_order = sorted(
            (name for name in sources if name in asked),
            key=lambda name: bool(sources[name]) and name not in mapping.columns,
        )
        for index, name in enumerate(in_order):
            cells[index % 4].selectbox(
                markdown(name),
                list(table.frame.columns),
                index=None,
                placeholder="Choose a column",
                **draft.bound(f"column-{name}", sources[name], partial(choose, name)),
            )
    return not lacking


def _ask_levels(draft: Draft, choices: Choices, reading: Reading, mapping: Mapping) -> None:
    def choose(name: str, value: str, level: str | float | None) -> None:
        mapping.levels.setdefault(name, {}).pop(value, None)
        if level is not None:
            mapping.levels[name][value] = str(level)

    by_column = Mapping(dict(mapping.columns))
    unmatched = draft.kept(
        "unmatched",
        (reading, choices, by_column),
        lambda: _unmatched(draft, choices, reading, by_column),
    )
    if not unmatched:
        return
    levels = {predictor.name: predictor.levels for predictor in reading.predictors}
    with st.container(border=True):
        st.markdown("**Values that the study never saw.** Say what each stands for.")
        cells = st.columns(4)
        for index, (name, value) in enumerate(unmatched[:MOST_ASKED]):
            cell, label = cells[index % 4], markdown(f"{name} = {value}")
            now, change = mapping.levels.get(name, {}).get(value), partial(choose, name, value)
            if levels[name]:
                bound = draft.bound(f"level-{name}-{value}", now, change)
                cell.selectbox(
                    label, levels[name], None, placeholder="None of the study's", **bound
                )
            else:
                bound = draft.bound(f"number-{name}-{value}", now and float(now), change)
                cell.number_input(
                    label, value=None, step=1.0, format="%g", placeholder="A number", **bound
                )
        if len(unmatched) > MOST_ASKED:
            st.caption(
                f"The first {MOST_ASKED} of {len(unmatched):,}. Recode the rest in the file, or "
                "use `consurv validate` with `--map-level`."
            )


def _unmatched(
    draft: Draft, choices: Choices, reading: Reading, mapping: Mapping
) -> list[tuple[str, str]]:
    """(predictor, value): words where the study had numbers, then levels that it never saw."""
    table, sources = draft.table, match_columns(draft.table, reading, mapping)
    words = {
        predictor.name: [
            word
            for word in to_numbers(table.frame[sources[predictor.name]], bounds=True)[1]
            if word not in (*predictor.blanks, *table.codes.get(sources[predictor.name] or "", ()))
        ]
        for predictor in reading.predictors
        if predictor.kind == "number" and predictor.name not in reading.choices.include
    }
    found = words | unmatched_levels(table, reading, mapping, choices.where)
    return [(name, value) for name, values in found.items() for value in values]

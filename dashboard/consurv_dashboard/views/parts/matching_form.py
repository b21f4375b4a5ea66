"""The form that matches a file's columns and values to a model's predictors."""

import copy
from dataclasses import dataclass, field
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from consurv.cohort.endpoint.patients import Patients
from consurv.cohort.endpoint.units import DAYS_IN
from consurv.cohort.predictor import Predictor
from consurv.cohort.records import Reading
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.matching.bands import are_measurements, bands_for, is_band
from consurv.matching.columns import match_columns, unmatched_values
from consurv.matching.endpoints import with_entry
from consurv.matching.mapping import Mapping
from consurv.matching.questions import UnseenValues
from consurv.present.escaping import markdown
from consurv.questions import Question
from consurv.words import counted
from consurv_dashboard.views.parts.cohort_draft import Draft
from consurv_dashboard.views.parts.cohort_questions import show_problem
from consurv_dashboard.widgets import kept

MOST_ASKED = 24  # boxes at a time, for columns and for values
BOX_WIDTH = 280


@dataclass
class _Answers:
    columns: dict[str, str] = field(default_factory=dict)
    levels: dict[str, dict[str, str]] = field(default_factory=dict)  # predictor -> value -> level
    bands: dict[str, dict[str, str]] = field(default_factory=dict)  # predictor -> level -> band
    banded: set[str] = field(default_factory=set)
    accepted: set[str] = field(default_factory=set)


def ask_mapping(draft: Draft, reading: Reading, patients: Patients | None = None) -> Mapping | None:
    """None while a predictor has no column. Give `patients` where the file has an outcome."""
    answers, table = _answers(draft, reading), patients.table if patients else draft.table
    by_column = Mapping(dict(answers.columns))
    if patients:
        by_column = with_entry(by_column, reading, patients.endpoint)
    given = (reading, table, by_column)
    sources = draft.kept("sources", given, lambda: match_columns(table, reading, by_column))
    if not _ask_columns(draft, table, sources, answers):
        return None
    rows = patients.rows if patients else None
    unmatched = draft.kept(
        "unmatched", (*given, patients), lambda: unmatched_values(table, reading, by_column, rows)
    )
    levels = {}
    if unmatched:
        predictors = [one for one in reading.predictors if one.name in unmatched]
        with st.container(border=True):
            st.markdown("**Values that the model never saw.** Say what each stands for.")
            room = max(MOST_ASKED // len(predictors), 4)
            for one in predictors[:MOST_ASKED]:
                levels[one.name] = _ask_values(draft, one, unmatched[one.name], room, answers)
    accepted = tuple(name for name in unmatched if name in answers.accepted)
    levels = {name: own for name, own in levels.items() if own}
    return copy.deepcopy(Mapping(answers.columns, levels, accepted))


def ask_study_unit(reading: Reading, name: str) -> str | None:
    if reading.endpoint.unit:
        return None
    return st.selectbox(
        "Unit of time in the study",
        list(DAYS_IN),
        index=None,
        placeholder="Not stated",
        help="The study was trained without one.",
        width=260,
        **kept(f"{name}.study-unit", None),
    )


def show_matching_problem(draft: Draft, reading: Reading, problem: InputError) -> None:
    """A refusal, or a question with the way to answer it."""
    if isinstance(problem, Question) and problem.field in ("map_level", "study_unit"):
        st.info(f"{markdown(problem.prompt)} Choose above.", icon=":material/help:")
    else:
        show_problem(draft, problem)
    if isinstance(problem, UnseenValues):
        accept = _answers(draft, reading).accepted.add
        st.button("They are new values: go on", on_click=accept, args=(problem.predictor.name,))


def _boxes() -> DeltaGenerator:
    """Not columns, which would cut names short in a narrow window and which Tab walks down."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def _answers(draft: Draft, reading: Reading) -> _Answers:
    """They hold for the file mended too, but not for another model."""
    return draft.said.setdefault(f"matching {hash(reading.predictors)}", _Answers())


def _ask_columns(
    draft: Draft, table: Table, sources: dict[str, str | None], answers: _Answers
) -> bool:
    """Whether every predictor has its column."""

    def choose(name: str, column: str | None) -> None:
        answers.levels.pop(name, None)
        answers.columns.pop(name, None)
        if column:
            answers.columns[name] = column

    lacking = [name for name, source in sources.items() if source is None]
    found = f"{len(sources) - len(lacking):,} of {counted(len(sources), 'predictor')} matched"
    if lacking:
        st.info(
            "The model needs all its predictors. Say which column holds each one below. If one "
            "was not recorded, add it to the file as a blank column.",
            icon=":material/help:",
        )
    # Once the user is at work in it, the box keeps its label and so stays open.
    at_work = bool(lacking or answers.columns)
    with st.expander("Match the columns" if at_work else f"{found} by name", expanded=at_work):
        if at_work:
            st.caption(f"{found}.")
        asked = {*answers.columns, *lacking[:MOST_ASKED], *list(sources)[:MOST_ASKED]}
        cells = _boxes()
        # Those that needed the user come first, and keep their place once they are answered.
        in_order = sorted(
            (name for name in sources if name in asked),
            key=lambda name: bool(sources[name]) and name not in answers.columns,
        )
        for name in in_order:
            cells.container(width=BOX_WIDTH).selectbox(
                markdown(name),
                list(table.frame.columns),
                index=None,
                placeholder="Choose a column",
                **draft.bound(f"column-{name}", sources[name], partial(choose, name)),
            )
    return not lacking


def _ask_values(
    draft: Draft, predictor: Predictor, values: list[str], room: int, answers: _Answers
) -> dict[str, str]:
    """One predictor's part of `Mapping.levels`."""
    name = predictor.name
    said = answers.levels.setdefault(name, {})

    def choose(value: str, level: str | float | None) -> None:
        said.pop(value, None)
        if level is not None:
            said[value] = str(level)

    if name in answers.accepted:
        undo = draft.bound(f"accept-{name}", True, lambda _: answers.accepted.discard(name))
        st.checkbox(markdown(f"The other values of {name} are new, and tell nothing"), **undo)
    if predictor.levels and are_measurements(pd.Index(values), predictor.levels):
        return _ask_bands(draft, predictor, values, answers)
    cells = _boxes()
    for value in values[:room]:
        cell, label = cells.container(width=BOX_WIDTH), markdown(f"{name} = {value}")
        now, change = said.get(value), partial(choose, value)
        if predictor.levels:
            bound = draft.bound(f"level-{name}-{value}", now, change)
            cell.selectbox(label, predictor.levels, None, placeholder="A new value", **bound)
        else:
            bound = draft.bound(f"number-{name}-{value}", now and float(now), change)
            cell.number_input(
                label, value=None, step=1.0, format="%g", placeholder="A number", **bound
            )
    if len(values) > room:
        st.caption(
            markdown(f"The first {room} of {len(values):,} values of {name}.")
            + " Recode the rest in the file, or use a command with `--map-level`."
        )
    return {value: said[value] for value in values[:room] if value in said}


def _ask_bands(
    draft: Draft, predictor: Predictor, values: list[str], answers: _Answers
) -> dict[str, str]:
    name, levels = predictor.name, predictor.levels[:MOST_ASKED]
    bands = answers.bands.setdefault(name, bands_for(levels, pd.Index(values)))
    st.markdown(
        markdown(f"The file has numbers for {name}, from {values[0]} to {values[-1]}.")
        + " Give each level its band, such as `<=20`, `21 to 50` or `>50`. Where two overlap, the "
        "one that ends first counts."
    )
    cells = _boxes()
    for level in levels:
        cell, change = cells.container(width=BOX_WIDTH // 2), partial(bands.__setitem__, level)
        bound = draft.bound(f"band-{name}-{level}", bands.get(level, ""), change)
        if (band := cell.text_input(markdown(level), **bound)) and not is_band(band):
            cell.caption(":red[This is no band, and is not used.]")
    switch = draft.bound(
        f"banded-{name}",
        name in answers.banded,
        lambda on: (answers.banded.add if on else answers.banded.discard)(name),
    )
    used = st.checkbox(markdown(f"Put {name} into these bands; the units are the same"), **switch)
    return {band: level for level, band in bands.items() if used and is_band(band)}

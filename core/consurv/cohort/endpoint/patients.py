"""From a table to its patients and their outcome, before any predictor is looked at."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from consurv.cohort.endpoint import competing, deaths, entry, wording
from consurv.cohort.endpoint.conventions import later_rows
from consurv.cohort.endpoint.dependence import ask_about_repeats, fill_identifier
from consurv.cohort.endpoint.follow_up import FollowUp, check_form, read_follow_up
from consurv.cohort.endpoint.groups import find_groups
from consurv.cohort.endpoint.pairing import check_pairing
from consurv.cohort.endpoint.proposal import (
    Proposal,
    propose,
    require_columns,
    require_one_endpoint,
)
from consurv.cohort.endpoint.repeats import find_patients, merge_rows, share_outcome
from consurv.cohort.endpoint.status import BLANK, Roles, read_roles, status_column
from consurv.cohort.filters import apply_filters
from consurv.cohort.labels import says_death
from consurv.cohort.numerals import number_text
from consurv.cohort.predictor import Predictor
from consurv.cohort.records import Choices, Cohort, Endpoint, FlowStep, Reading, censored_competing
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.notices import Notice
from consurv.outcome import Outcome
from consurv.words import listed, quoted


@dataclass(frozen=True, eq=False)
class Patients:
    """The patients of a table, with every column still on them."""

    table: Table  # with a column for `endpoint.entry`, where that is worked out from dates
    choices: Choices  # complete
    endpoint: Endpoint
    frame: pd.DataFrame  # a row a patient
    rows: np.ndarray  # each patient's row of the table
    outcome: Outcome
    entry: np.ndarray | None
    disagreeing: set[str]  # columns on which a patient's rows differ
    later: tuple[str, ...]  # columns that show deaths which the user left as censorings
    left_out: dict[str, np.ndarray]  # reason -> rows of the table
    counted: dict[str, int]  # what else the patient flow tells
    notes: tuple[str, ...]
    overruled: tuple[Notice, ...]


def select_patients(table: Table, choices: Choices) -> Patients:
    """Settle the outcome, or raise the `Question` that is still open."""
    proposal = propose(table, choices)
    named_by_user, choices = bool(choices.event), proposal.choices
    table, filled = fill_identifier(table, choices)
    chosen, left_out = apply_filters(table, choices.where, choices.date_order)
    for reason, rows in later_rows(table.frame, [one[0] for one in choices.where]).items():
        left_out[reason], chosen = np.flatnonzero(chosen & rows), chosen & ~rows
    require_columns(table, choices)
    check_form(choices)
    require_one_endpoint(table, proposal, chosen)

    frame = share_outcome(table.frame if chosen.all() else table.frame[chosen], choices)
    follow_up, endpoint, notes, overruled = _read_outcome(table, frame, proposal, named_by_user)
    in_table, choices = np.flatnonzero(chosen), follow_up.choices
    if endpoint.entry != choices.entry:
        derived = {str(endpoint.entry): pd.Series(follow_up.entry, frame.index)}
        frame, table = frame.assign(**derived), replace(table, frame=table.frame.assign(**derived))
    patients = find_patients(frame, follow_up)
    if not len(patients.rows):
        raise InputError(
            "No row has both a status and a time of zero or more. Check the columns chosen for "
            "the outcome; with dates, check that the start comes before the end."
        )
    merged, disagreeing = merge_rows(frame, patients)
    outcome = Outcome(follow_up.time + 0.0, follow_up.cause).take(patients.rows)
    if outcome.competing.any():
        outcome = replace(outcome, causes=2)
    elif endpoint.competing_name:
        notes.append("No patient had a competing event.")
        endpoint = replace(endpoint, competing_name=None)
    ask_about_repeats(merged, outcome, choices)

    left_out |= {reason: in_table[rows] for reason, rows in patients.left_out.items()}
    counted = {why: int(rows[patients.rows].sum()) for why, rows in follow_up.counted.items()}
    return Patients(
        table=table,
        choices=choices,
        endpoint=endpoint,
        frame=merged,
        rows=in_table[patients.rows],
        outcome=outcome,
        entry=None if follow_up.entry is None else follow_up.entry[patients.rows],
        disagreeing=disagreeing,
        later=follow_up.later,
        left_out={reason: rows for reason, rows in left_out.items() if len(rows)},
        counted={reason: count for reason, count in counted.items() if count},
        notes=(*table.notes, *proposal.notes, *filled, *notes),
        overruled=tuple(overruled),
    )


def _read_outcome(
    table: Table, frame: pd.DataFrame, proposal: Proposal, named_by_user: bool
) -> tuple[FollowUp, Endpoint, list[str], list[Notice]]:
    """Each row's outcome, its words, the notes on it, and the checks that the user set aside."""
    convention = proposal.convention
    roles, choices = _read_status(table, frame, proposal, named_by_user)
    follow_up = read_follow_up(frame, choices, roles)
    event_name = wording.event_name_of(frame, choices, roles, convention)
    fatal = says_death(event_name) and " or " not in event_name
    overruled = check_pairing(frame, follow_up, fatal)
    entry.ask_about_entry(frame, choices, follow_up.time)
    notes = []
    if convention:
        notes.append(f"The outcome's columns follow the convention of {convention.name}.")

    if roles and roles.censored_deaths:
        who = f"Patients with status {listed(map(quoted, roles.censored_deaths), 'or')}"
        overruled.append(censored_competing(who, event_name))
    elif event_name != "death" and not (choices.competing_event or choices.competing_time):
        found = deaths.deaths_among_censored(frame, follow_up)
        if found and choices.no_competing:
            overruled.append(censored_competing(f"The deaths in {quoted(found.name)}", event_name))
            follow_up = replace(follow_up, later=(found.name,))
        elif found:
            notes.append(deaths.settle_deaths(frame, choices, found))
            follow_up = replace(follow_up, choices=replace(follow_up.choices, **found.changes))
    follow_up = competing.add_competing(table, frame, follow_up, fatal)
    if choices.join:
        follow_up = competing.join(follow_up, roles)
    follow_up = entry.start_at_entry(frame, follow_up)

    unit, unit_notes = wording.unit_of(table, frame, follow_up.choices, convention)
    choices = replace(follow_up.choices, unit=unit)
    predictor = entry.entry_predictor(frame, choices)
    endpoint = wording.endpoint_of(choices, roles, follow_up.words, event_name, predictor)
    return replace(follow_up, choices=choices), endpoint, notes + unit_notes, overruled


def _read_status(
    table: Table, frame: pd.DataFrame, proposal: Proposal, named_by_user: bool
) -> tuple[Roles | None, Choices]:
    """The role of each value of the status, and the choices with those filled in."""
    choices = proposal.choices
    if not choices.event:
        return None, choices
    typed = choices.event_values + choices.competing_values + choices.censored_values
    column = status_column(table, frame[choices.event], typed, proposal.convention, named_by_user)
    if choices.competing_event and choices.competing_values and len(column.labels) <= 2:
        # This status has no third value, so they are those of the competing event's own.
        values = choices.competing_event_values + choices.competing_values
        choices = replace(choices, competing_values=(), competing_event_values=values)
    roles = read_roles(column, choices)
    several = roles.competing or len(roles.censored) > 1 or roles.censored_deaths
    return roles, replace(
        choices,
        event_values=roles.events or choices.event_values,
        competing_values=roles.competing,
        censored_values=roles.censored if several or BLANK in roles.censored else (),
    )


def as_cohort(
    patients: Patients,
    predictors: tuple[Predictor, ...],
    values: pd.DataFrame,
    descriptors: pd.DataFrame,
    excluded: dict[str, str],
    notes: list[str],
    leaking: tuple[str, ...],
) -> Cohort:
    """The patients as a cohort, once their predictors are settled."""
    table, choices, frame = patients.table, patients.choices, patients.frame
    named = frame[choices.group] if choices.group else None
    group, grouping = find_groups(named, values, patients.outcome)
    reading = Reading(
        file_name=table.file_name,
        sha256=table.sha256,
        rows=len(table.frame),
        choices=choices,
        endpoint=patients.endpoint,
        predictors=predictors,
        excluded=excluded,
        flow=tuple(FlowStep(why, len(rows)) for why, rows in patients.left_out.items()),
        notes=(*patients.notes, *grouping, *notes),
        leaking=leaking,
        counted=tuple(FlowStep(*step) for step in patients.counted.items()),
        overruled=patients.overruled,
    )
    return Cohort(
        reading,
        ids=identifiers(frame[choices.id] if choices.id else None, patients.rows),
        outcome=patients.outcome,
        other_event=np.zeros(len(frame), bool),
        predictors=values,
        descriptors=descriptors,
        group=group,
        entry=patients.entry,
        source=replace(table, frame=frame),
    )


def identifiers(column: pd.Series | None, rows: np.ndarray) -> np.ndarray:
    """A column as text, or the rows' numbers in the file. A blank becomes "row 12"."""
    if column is None:
        return (rows + 1).astype(str).astype(object)
    text = column.map(number_text, na_action="ignore") if column.dtype == float else column
    ids = text.to_numpy(object, copy=True)
    blank = column.isna().to_numpy()
    ids[blank] = [f"row {row + 1}" for row in rows[blank]]
    return ids


def rows_left_out(table: Table, choices: Choices) -> pd.DataFrame:
    """The table's rows that are no patient of the cohort, each after its number and the reason."""
    left_out = select_patients(table, choices).left_out
    reasons = pd.Series(
        [reason for reason, rows in left_out.items() for _ in rows],
        np.concatenate([np.empty(0, int), *left_out.values()]),
    ).sort_index()
    why = pd.DataFrame({"Row of the file": reasons.index + 1, "Why left out": reasons})
    return why.join(table.frame, rsuffix=" (2)").reset_index(drop=True)

"""From a table to its patients and their outcome, before any predictor is looked at."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from consurv.cohort import names
from consurv.cohort.choices import rows_chosen
from consurv.cohort.endpoint.conventions import columns_like, conventions_of
from consurv.cohort.endpoint.follow_up import (
    FollowUp,
    check_form,
    read_follow_up,
    refuse_delayed_entry,
)
from consurv.cohort.endpoint.proposal import (
    Proposal,
    propose,
    require_columns,
    require_one_endpoint,
)
from consurv.cohort.endpoint.repeats import find_patients, merge_rows, share_outcome
from consurv.cohort.endpoint.status import StatusColumn, read_status
from consurv.cohort.numerals import as_text, number_text, to_numbers
from consurv.cohort.predictor import Predictor
from consurv.cohort.records import Choices, Cohort, Endpoint, FlowStep, Reading
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.outcome import Outcome
from consurv.questions import Question
from consurv.words import listed, quoted

_UNNAMED = "the event"


@dataclass(frozen=True, eq=False)
class Patients:
    """The patients of a table, with every column still on them."""

    table: Table
    choices: Choices  # complete
    endpoint: Endpoint
    frame: pd.DataFrame  # a row a patient
    rows: np.ndarray  # each patient's row of the table
    outcome: Outcome
    other_event: np.ndarray
    disagreeing: set[str]  # columns on which a patient's rows differ
    left_out: dict[str, np.ndarray]  # reason -> rows of the table
    notes: tuple[str, ...]


def select_patients(table: Table, choices: Choices) -> Patients:
    """Settle the outcome, or raise the `Question` that is still open."""
    proposal = propose(table, choices)
    named_by_user, choices = bool(choices.event), proposal.choices
    chosen = rows_chosen(table, choices.where)
    frame = table.frame if chosen.all() else table.frame[chosen]
    if choices.time and not choices.event:  # no answer would save such a file
        refuse_delayed_entry(frame, choices, to_numbers(frame[choices.time])[0])
    require_columns(table, choices)
    check_form(choices)
    require_one_endpoint(table, proposal, chosen)

    if choices.event_values and not choices.event:
        raise Question("Which status column holds that event value?", "event")
    frame = share_outcome(frame, choices)
    status = None
    if choices.event:
        codes = table.codes.get(choices.event, {})
        status = read_status(
            frame[choices.event], choices.event_values, codes, proposal.convention, named_by_user
        )
        choices = replace(choices, event_values=status.event_values)
    follow_up = read_follow_up(frame, choices, status)
    patients = find_patients(frame, follow_up)
    if not len(patients.rows):
        raise InputError(
            "No row has both a status and a time of zero or more. Check the columns chosen for "
            "the outcome; with dates, check that the start comes before the end."
        )
    merged, disagreeing = merge_rows(frame, patients)

    endpoint, notes = _endpoint(frame, proposal, follow_up, status)
    in_table = np.flatnonzero(chosen)
    conditions = listed((f"{column} = {value}" for column, value in choices.where), "/")
    left_out = {f"Not {conditions}": np.flatnonzero(~chosen)}
    left_out |= {reason: in_table[rows] for reason, rows in patients.left_out.items()}
    return Patients(
        table=table,
        choices=replace(follow_up.choices, unit=endpoint.unit),
        endpoint=endpoint,
        frame=merged,
        rows=in_table[patients.rows],
        outcome=Outcome(follow_up.time + 0.0, follow_up.event.astype(np.int8)).take(patients.rows),
        other_event=follow_up.other_event[patients.rows],
        disagreeing=disagreeing,
        left_out={reason: rows for reason, rows in left_out.items() if len(rows)},
        notes=(*table.notes, *proposal.notes, *notes),
    )


def _only_value(frame: pd.DataFrame, pattern: str | None) -> str:
    """The one value of a convention's column, such as its unit; "" if there is no such thing."""
    for name in columns_like(pattern, frame.columns):
        if len(levels := as_text(frame[name]).cat.categories) == 1:
            return str(levels[0])
    return ""


def _endpoint(
    frame: pd.DataFrame, proposal: Proposal, follow_up: FollowUp, status: StatusColumn | None
) -> tuple[Endpoint, list[str]]:
    choices, convention = follow_up.choices, proposal.convention
    notes = []
    own_unit = names.unit_in(choices.time or "")
    if (event_unit := names.unit_in(choices.event_time or "")) and own_unit not in (
        None,
        event_unit,
    ):
        raise InputError(
            f"By their names, one duration is in {own_unit} and the other in {event_unit}. "
            "Convert them to one unit."
        )
    labels = [choices.event, choices.event_date, choices.event_time or choices.time]
    if convention:
        notes.append(f"The outcome's columns follow the convention of {convention.name}.")
        own_unit = names.unit_in(_only_value(frame, convention.unit_column)) or own_unit
        own_unit = own_unit or (convention.unit if choices.time else None)
        labels.insert(0, _only_value(frame, convention.endpoint_column))
    for source in conventions_of(frame.columns):
        if columns_like(source.other_times, [choices.time or ""]):
            own_unit = source.unit
    unit = names.unit_chosen(choices) or own_unit
    if own_unit and unit != own_unit:
        notes.append(f"The file suggests that time is in {own_unit}, but it is taken as {unit}.")

    others = status.other_values if status else ()
    roles = [names.role(names.key(label).replace("date", "")) for label in labels if label]
    endpoint = next((role.endpoint for role in roles if role and role.endpoint), None)
    if status and status.deaths and not endpoint and (roles[0] or convention):
        endpoint = "death"
    if others or (status and endpoint and not _usual_event(status)):
        endpoint = None  # the name no longer says what the chosen values mean
    if status and others and len(status.event_values) == 1:
        endpoint = names.event_named_by(status.event_values[0])
    event_name = (choices.event_name or "").strip() or names.event_name_of(endpoint or _UNNAMED)

    if status and not status.event_values:
        event = f"{quoted(str(choices.event))} shows no event"
    elif status:
        values = listed(map(quoted, status.event_values), "or")
        event = f"the event is {quoted(str(choices.event))} = {values}"
    else:
        event = f"a value in {quoted(str(choices.event_date or choices.event_time))} is the event"
    definition = f"{follow_up.words}; {event}."
    all_cause = event_name.casefold() == "death" and not others
    return Endpoint(event_name, unit, definition, all_cause, others), notes


def _usual_event(status: StatusColumn) -> bool:
    """False where the user has chosen to count the living, say, as the event."""
    return not any(names.key(v).endswith(("alive", "living")) for v in status.event_values)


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
    table, choices = patients.table, patients.choices
    reading = Reading(
        file_name=table.file_name,
        sha256=table.sha256,
        rows=len(table.frame),
        choices=choices,
        endpoint=patients.endpoint,
        predictors=predictors,
        excluded=excluded,
        flow=tuple(FlowStep(why, len(rows)) for why, rows in patients.left_out.items()),
        notes=(*patients.notes, *notes),
        leaking=leaking,
    )
    column = patients.frame[choices.id] if choices.id else None
    ids = identifiers(column, patients.rows)
    return Cohort(reading, ids, patients.outcome, patients.other_event, values, descriptors)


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

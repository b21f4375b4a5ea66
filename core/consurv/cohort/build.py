"""From a table and the user's choices to a cohort."""

from contextlib import suppress

import pandas as pd

from consurv.cohort.endpoint.patients import Patients, as_cohort, select_patients
from consurv.cohort.records import Choices, Cohort
from consurv.cohort.screening import screen
from consurv.cohort.screening.leaks import DURING, find_leaks
from consurv.cohort.screening.predictors import Typed, as_predictor, date_as_predictor, record_of
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.words import quoted

_MOST_NOTES = 10


def build_cohort(table: Table, choices: Choices) -> Cohort:
    """Read the outcome and screen the predictors. What the file leaves open raises `Question`.

    The cohort may have no events or no predictors: whether it can be learnt from is the study's
    concern.
    """
    patients = select_patients(table, choices)
    choices, frame, entry = patients.choices, patients.frame, patients.endpoint.entry
    typed, reasons = _screened(patients)
    years = _dates(patients, reasons)
    reasons |= _leaks(patients, typed, reasons, years)

    wanted = dict.fromkeys([*choices.include, *choices.only])
    notes, leaking = [], []
    for name in wanted:
        if name in choices.exclude:
            raise InputError(f"Column {quoted(name)} is both included and excluded. Choose one.")
        if not (reason := reasons.pop(name, None)):
            continue
        if not screen.can_put_back(reason):
            raise InputError(f"Column {quoted(name)} cannot be a predictor: it is {reason}.")
        notes.append(f"Column {quoted(name)} was put back, despite this: {reason}.")
        if not any(harmless in reason for harmless in screen.HARMLESS):
            leaking.append(name)
        if screen.by_content(frame[name], frame[name]) == screen.DATE:
            typed[name] = date_as_predictor(frame[name], table, choices.date_order)

    notes += _repeats_note(patients, reasons) + _entry_note(patients, typed, reasons)
    unwanted = [name for name in typed if name not in wanted] if choices.only else choices.exclude
    unwanted = [name for name in unwanted if name != entry or name in choices.exclude]
    by_choice = dict.fromkeys(unwanted, screen.BY_CHOICE)
    if choices.group and choices.group not in wanted:
        by_choice[choices.group] = screen.GROUP
    described = [name for name in by_choice if name not in reasons]
    reasons = by_choice | reasons

    kept = [name for name in typed if name not in reasons]
    typing = [note for name in kept for note in typed[name].notes]
    if len(typing) > _MOST_NOTES:
        typing[_MOST_NOTES:] = [f"So too for {len(typing) - _MOST_NOTES:,} more columns."]
    descriptors = {name: typed[name].values for name in described}
    # Dates to the month, so that a study can be split by period.
    descriptors |= {name: own * 12 // 1 / 12 for name, own in years.items() if name in reasons}
    if choices.group in typed and choices.group in reasons:
        descriptors[choices.group] = typed[choices.group].values
    return as_cohort(
        patients,
        predictors=tuple(record_of(name, typed[name]) for name in kept),
        values=_frame_of({name: typed[name].values for name in kept}, frame.index),
        descriptors=_frame_of(descriptors, frame.index),
        excluded={name: reasons[name] for name in frame if name in reasons},
        notes=notes + typing,
        leaking=tuple(leaking),
    )


def _screened(patients: Patients) -> tuple[dict[str, Typed], dict[str, str]]:
    """Every column typed as a predictor, and the reasons against those that should not be one."""
    table, choices, entry = patients.table, patients.choices, patients.endpoint.entry
    categories, keep_codes = set(choices.categories), set(choices.keep_codes)
    reasons = screen.by_role(patients)
    typed = {}
    for name, column in patients.frame.items():
        if name == entry and patients.entry is not None:
            typed[name] = Typed(pd.Series(patients.entry, column.index, name=name))
            reasons.pop(name, None)
            if patients.entry.min() == patients.entry.max():
                reasons[name] = screen.CONSTANT
        elif screen.can_put_back(reasons.get(name, "")):
            declared = table.missing_codes.get(name, ())
            typed[name] = as_predictor(column, name in categories, declared, name in keep_codes)
            reason = screen.by_content(typed[name].values, table.frame[name])
            if reason and (name not in reasons or reason == screen.EMPTY):
                reasons[name] = reason
    return typed, reasons


def _leaks(
    patients: Patients,
    typed: dict[str, Typed],
    reasons: dict[str, str],
    years: dict[str, pd.Series],
) -> dict[str, str]:
    tested = [name for name in typed if name not in reasons and name != patients.endpoint.entry]
    columns = {name: one.values for name, one in typed.items() if reasons.get(name) != screen.EMPTY}
    coded = {name for name, one in typed.items() if one.codes}
    # A year of last contact leaks beside the date of diagnosis, and an age beside two dates.
    starts = {name: years[name] for name in sorted(years, key=lambda n: years[n].median())[:4]}
    for name in list(starts)[1:]:
        birth = next(iter(starts))
        starts[f"{name} - {birth}"] = years[name] - years[birth]
    return find_leaks(columns, tested, patients.outcome, patients.entry, coded, starts)


def _repeats_note(patients: Patients, reasons: dict[str, str]) -> list[str]:
    if patients.choices.id or patients.choices.no_id:
        return []
    for name, reason in reasons.items():
        repeats = reason == screen.IDENTIFIER and patients.frame[name].dropna().duplicated().any()
        if repeats and name != patients.choices.group:
            return [
                f"Values of {quoted(name)} repeat. If it identifies patients, choose it as the "
                "identifier, so that nobody counts twice; "
                "if families or the like, as the group."
            ]
    return []


def _entry_note(patients: Patients, typed: dict[str, Typed], reasons: dict[str, str]) -> list[str]:
    """By its values, an entry is a time during follow-up that every patient reached."""
    if patients.choices.entry or patients.choices.no_entry:
        return []
    for name in (name for name, reason in reasons.items() if reason == DURING):
        if typed[name].values.between(0, patients.outcome.time, "neither").mean() > 0.9:
            return [
                f"Nearly everyone was followed past their time in {quoted(name)}. If that is when "
                "they joined the cohort, choose it as the entry, or survival will look too good."
            ]
    return []


def _dates(patients: Patients, reasons: dict[str, str]) -> dict[str, pd.Series]:
    """The file's dates as calendar years."""
    found, choices = {}, patients.choices
    for name, reason in reasons.items():
        if reason == screen.DATE or name == choices.start:
            with suppress(InputError):
                typed = date_as_predictor(patients.frame[name], patients.table, choices.date_order)
                if typed.is_date:
                    found[name] = typed.values
    return found


def _frame_of(columns: dict[str, pd.Series], index: pd.Index) -> pd.DataFrame:
    return pd.DataFrame({name: column.values for name, column in columns.items()}, index)

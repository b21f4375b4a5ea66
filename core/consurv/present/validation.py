"""A validation in sentences and tables, the same for the page, the command and the report."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from consurv.evaluation.scores import HorizonScores
from consurv.methods import MAIN
from consurv.notices import Notice
from consurv.present.cohort import as_options, patient_flow
from consurv.present.cohort_tables import profile_table, shares
from consurv.present.scores import curves_json, measure_table, on_average, scores_json
from consurv.validation.external import Validation
from consurv.words import counted, duration, listed, number_in_words, quoted


@dataclass(frozen=True, eq=False)
class ValidationAccount:
    title: str
    when: str  # the horizon in words
    size: str
    finding: str
    verdict: str
    notices: tuple[Notice, ...]
    flow: pd.DataFrame
    differences: pd.DataFrame
    unfamiliar: pd.DataFrame
    measures: list[pd.DataFrame]  # one a method, internal beside external


def describe_validation(validation: Validation, *, private: bool = False) -> ValidationAccount:
    """`private` leaves out what could single out a patient."""
    scores, when = validation.external[MAIN], duration(validation.horizon, validation.unit)
    finding = on_average(scores, when, validation.event_name)
    if scores.harrell_c.value is not None:
        finding += (
            f" It ranks these patients with a Harrell's C of {scores.harrell_c.text()}, "
            f"against {validation.internal[MAIN].harrell_c.text()} in the study."
        )
    profiles = {"Study": validation.study_profile, "Second cohort": validation.profile}
    return ValidationAccount(
        title=validation_title(validation),
        when=when,
        size=f"{counted(scores.patients, 'patient')}, {counted(scores.events, 'event')} by {when}",
        finding=finding,
        verdict=f"In the second cohort: {validation.verdict}",
        notices=validation.notices,
        flow=patient_flow(validation.reading),
        differences=profile_table(
            profiles, validation.unit, validation.standardised, private=private
        ),
        unfamiliar=_unfamiliar_table(validation, private),
        measures=[
            measure_table(internal_and_external(validation, name)) for name in validation.external
        ],
    )


def validation_title(validation: Validation) -> str:
    reading = validation.reading
    where = (f"{column} = {value}" for column, value in reading.choices.where)
    when = duration(validation.horizon, validation.unit)
    return ", ".join([reading.file_name, *where, f"at {when}"])


def internal_and_external(validation: Validation, *names: str) -> dict[str, HorizonScores]:
    """Columns for `measure_table`."""
    return {
        f"{name}, {place}": scores[name]
        for name in names
        for place, scores in (("internal", validation.internal), ("external", validation.external))
    }


def validation_text(validation: Validation) -> str:
    account = describe_validation(validation)
    tables = [account.flow, account.differences, account.unfamiliar, *account.measures]
    printed = [table.to_string(index=False) for table in tables if len(table)]
    return "\n\n".join([*printed, account.finding, account.verdict])


def validation_json(validation: Validation) -> dict[str, Any]:
    return {
        **scores_json(validation.external[MAIN]),
        "unit": validation.unit,
        "events": validation.profile.events,
        "in_both": validation.in_both,
        "left_out": {step.reason: step.rows for step in validation.reading.flow},
        "notices": [notice.text for notice in validation.notices],
        "unfamiliar": [asdict(one) for one in validation.unfamiliar],
        "verdict": validation.verdict,
        "external": {name: scores_json(scores) for name, scores in validation.external.items()},
        "internal": {name: scores_json(scores) for name, scores in validation.internal.items()},
        **curves_json(validation.external[MAIN]),
    }


def validation_options(validation: Validation) -> list[str]:
    """The command-line arguments that repeat a validation, not yet quoted for a shell."""
    arguments = [*as_options(validation.reading.choices), "--at", repr(validation.horizon)]
    for name, column in validation.mapping.columns.items():
        arguments += ["--map", f"{name}={column}"]
    for name, levels in validation.mapping.levels.items():
        for value, level in levels.items():
            arguments += ["--map-level", name, value, level]
    return arguments + (["--study-unit", validation.unit] if validation.unit else [])


def _unfamiliar_table(validation: Validation, private: bool) -> pd.DataFrame:
    """The second cohort's unseen levels and numbers out of range."""
    ranges = {one.name: (one.low, one.high) for one in validation.reading.predictors}
    rows = []
    for one in validation.unfamiliar:
        if one.levels:
            what, detail = "Levels unseen in the study", listed(map(quoted, one.levels))
        else:
            span = (number_in_words(end) for end in ranges[one.name] if end is not None)
            what, detail = "Outside the study's range", " to ".join(span)
        patients = shares([one.patients], validation.profile.patients, private)[0]
        rows.append((one.name, what if private else f"{what}: {detail}", patients))
    return pd.DataFrame(rows, columns=["Predictor", "What is new", "Patients"])

"""Columns that are no predictors, by what they are. `leaks` finds those that leak."""

import numpy as np
import pandas as pd

from consurv.cohort import names
from consurv.cohort.choices import outcome_columns
from consurv.cohort.dates import looks_dated
from consurv.cohort.endpoint.conventions import columns_like, conventions_of
from consurv.cohort.endpoint.patients import Patients
from consurv.cohort.endpoint.proposal import MOST_STATUS_VALUES
from consurv.cohort.numerals import is_text

OUTCOME = "part of the outcome"
EMPTY = "empty"
DATE = "a date, which can tell how long a patient was followed"
IDENTIFIER = "an identifier"
BY_CHOICE = "left out by choice"
GROUP = "the group that patients belong to"
UNREAD = "unreadable"
ROW_NUMBER = "a row number"
CONSTANT = "the same for everyone"
# Reasons that have nothing to do with the outcome.
HARMLESS = (IDENTIFIER, ROW_NUMBER, CONSTANT)
_MOST_LEVELS = 1000


def can_put_back(reason: str) -> bool:
    return reason not in (OUTCOME, EMPTY) and not reason.startswith(UNREAD)


def by_role(patients: Patients) -> dict[str, str]:
    """Columns that the choices, a convention or their own name rule out."""
    frame, choices = patients.frame, patients.choices
    reasons = {}
    for name in frame:
        if reason := _by_name(name, frame):
            reasons[name] = reason
    for convention in conventions_of(frame.columns):
        for name in columns_like(convention.follow_up, frame.columns):
            reasons.setdefault(name, f"recorded at follow-up ({convention.name})")
    reasons |= dict.fromkeys(patients.later, "recorded at follow-up: it marks who died")
    reasons |= dict.fromkeys(patients.disagreeing, "differs between the rows of one patient")
    reasons |= {name: f"{UNREAD}, as {why}" for name, why in patients.table.unread.items()}
    if choices.id:
        reasons[choices.id] = "the patient's identifier"
    return reasons | dict.fromkeys(outcome_columns(choices), OUTCOME)


def _by_name(name: str, frame: pd.DataFrame) -> str | None:
    role = names.role(name)
    endpoint = role is not None and not role.vague
    if not (endpoint or names.names_follow_up(name)):
        return None
    column = frame[name]
    if not is_text(column) and (column < 0).mean() > 0.1:
        return None  # a centred measurement, such as a gene that shares the name
    if role and endpoint:
        if role.kind == "status" and not role.endpoint and column.nunique() > MOST_STATUS_VALUES:
            return None  # "delta" can be a measurement
        return f"the {role.kind} of another endpoint, or a copy of this one"
    return "recorded at follow-up, by its name"


def by_content(column: pd.Series, in_file: pd.Series) -> str | None:
    """Why a column's own values are of no use. `in_file` is the column before rows left."""
    name = str(column.name)
    values = (column.cat.codes if is_text(column) else column).to_numpy()
    filled = values[values >= 0] if is_text(column) else values[~np.isnan(values)]
    if not len(filled):
        return EMPTY
    if filled.min() == filled.max():
        return CONSTANT + ("" if len(filled) == len(values) else " who has a value")
    if is_text(column):
        return _of_text(column, int(np.count_nonzero(np.bincount(filled))), len(filled))
    if (filled != np.floor(filled)).any():
        return None
    if looks_dated(column):
        return DATE
    if _numbers_rows(in_file.to_numpy(), name):
        return ROW_NUMBER
    if names.names_identifier(name) and len(np.unique(filled)) > 0.45 * len(filled):
        return IDENTIFIER
    if (
        names.key(name).endswith(("num", "number", "code"))
        and len(np.unique(filled)) == len(filled) > 30
    ):
        return IDENTIFIER
    if "date" in names.key(name).split("_") or names.key(name).endswith("date"):
        return DATE if filled.min() > 3000 else None  # a spreadsheet's or SAS's count of days
    return None


def _numbers_rows(values: np.ndarray, name: str) -> bool:
    if values.dtype != float or len(values) < 3 or not (np.diff(values) > 0).all():
        return False
    span = values[-1] - values[0] + 1
    if span == len(values) and values[0] in (0, 1):
        return True
    # No measurement rises on every row of a long file without a tie, unless it is finely graded.
    return name.startswith("Unnamed") or (len(values) >= 100 and span <= 2 * len(values))


def _of_text(column: pd.Series, distinct: int, filled: int) -> str | None:
    if looks_dated(column):
        return DATE
    mostly_unique = distinct > 0.45 * filled
    if mostly_unique and names.names_identifier(str(column.name)):
        return IDENTIFIER
    if (mostly_unique and distinct > 20) or (distinct == filled >= 8) or distinct > _MOST_LEVELS:
        return f"free text or an identifier ({distinct:,} different values)"
    return None

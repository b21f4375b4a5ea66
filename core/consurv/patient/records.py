"""One patient, and the curves that a model gives them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from consurv.curves import Curves
from consurv.errors import InputError
from consurv.methods import COX_MODELS
from consurv.study.model import NEW, Model
from consurv.study.records import Study
from consurv.words import quoted

Value = float | str | None  # None is unknown

CURVE_POINTS = 201


@dataclass(frozen=True, eq=False)
class Patient:
    values: pd.DataFrame  # one row, with the study's predictors
    row: int | None = None  # in the cohort; None for a new patient
    fold: int = NEW  # whose model answers, also in a what-if

    def value(self, name: str) -> Value:
        cell = self.values[name].iloc[0]
        return None if pd.isna(cell) else cell if isinstance(cell, str) else float(cell)

    @property
    def unknown(self) -> list[str]:
        return list(self.values.columns[self.values.isna().to_numpy()[0]])


@dataclass(frozen=True, eq=False)
class RiskCurve:
    """A patient's predicted risks, from 0 to the longest follow-up and NaN after it."""

    mean: Curves  # one row, exact at the times that `risk_curve` was given
    members: Curves | None = None  # a row for each network behind it; a Cox model has none

    @property
    def times(self) -> np.ndarray:
        return self.mean.times

    def risk(self, times: ArrayLike) -> np.ndarray:
        return self._followed(times, self.mean.risk(times))

    def competing_risk(self, times: ArrayLike) -> np.ndarray:
        return self._followed(times, self.mean.first_event().risk(times) - self.mean.risk(times))

    def event_free(self, times: ArrayLike) -> np.ndarray:
        return self._followed(times, self.mean.event_free(times))

    def spread(self, times: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The members' lowest and highest risk, which is no confidence interval."""
        risks, own = (self.members or self.mean).risk(times), self.risk(times)
        return np.minimum(risks.min(axis=0), own), np.maximum(risks.max(axis=0), own)

    def median(self, until: float) -> float | None:
        """When half have had an event of any kind; None if that is not by `until`."""
        if self.event_free(until) > 0.5:
            return None
        return float(np.interp(-0.5, -self.event_free(self.times), self.times))

    def _followed(self, times: ArrayLike, shares: np.ndarray) -> np.ndarray:
        return np.where(np.asarray(times) > self.times[-1], np.nan, shares[0])


def cohort_patient(study: Study, row: int) -> Patient:
    return Patient(study.cohort.predictors.iloc[[row]], row, int(study.fold[row]))


def new_patient(study: Study, values: Mapping[str, Value]) -> Patient:
    """Whatever `values` leaves out is unknown."""
    return changed(Patient(study.cohort.predictors.iloc[:0].reindex([0])), values)


def find_patient(study: Study, identifier: str | int) -> Patient:
    rows = np.flatnonzero(study.cohort.ids == str(identifier))
    if not len(rows):
        raise InputError(f"The cohort has no patient {quoted(str(identifier))}.")
    return cohort_patient(study, int(rows[0]))


def changed(patient: Patient, values: Mapping[str, Value]) -> Patient:
    """The same patient, answered by the same model, with some other values."""
    frame = patient.values.copy()
    for name, value in values.items():
        if name not in frame:
            raise InputError(f"The study has no predictor {quoted(name)}.")
        if frame[name].dtype == "category":
            level = value if isinstance(value, str) else None if pd.isna(value) else f"{value:.15g}"
            frame[name] = pd.Categorical([level])
        elif isinstance(value, str):
            raise InputError(f"{quoted(name)} is a number, and {quoted(value)} is text.")
        else:
            frame[name] = np.nan if value is None or pd.isna(value) else float(value)
    return replace(patient, values=frame)


def risk_curve(model: Model, patient: Patient, times: ArrayLike = ()) -> RiskCurve:
    """The curve on a fine grid that holds the horizon and `times`."""
    longest = model.longest_follow_up
    grid = np.unique(np.r_[np.linspace(0, longest, CURVE_POINTS), model.horizon, times])
    asked = patient.values, grid[grid <= longest], patient.fold
    # One fold's networks share their additive part, so their agreement would mean nothing.
    several = patient.fold == NEW and model.method not in COX_MODELS
    members = model.member_curves(*asked) if several else None
    return RiskCurve(model.curves(*asked), members)


def hazard(times: np.ndarray, risk: np.ndarray, event_free: np.ndarray) -> np.ndarray:
    """The event's average rate between each time and the next; NaN once nobody is left."""
    left, fall = np.where(event_free > 0, event_free, np.nan), -np.diff(event_free)
    share = np.diff(risk) / np.where(fall > 0, fall, 1)  # of all who had an event in that step
    return -np.diff(np.log(left)) * share / np.diff(times)

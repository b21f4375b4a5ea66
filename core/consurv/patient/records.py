"""What a study says about one patient: their curve, and the checks that go beside it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from consurv.cohort.records import Cohort
from consurv.estimate import Estimate
from consurv.evaluation.aalen_johansen import aalen_johansen
from consurv.explain.unusual import Ordinary, cautions
from consurv.matching.columns import flag_rows
from consurv.methods import MAIN
from consurv.observed import KaplanMeier, kaplan_meier
from consurv.study.model import NEW
from consurv.study.records import Study
from consurv.words import listed, quoted

Value = float | str | None  # None is unknown

CURVE_POINTS = 201
FEWEST_COMPARED = 30
MOST_OF_SIMILAR_RISK = 2000
MOST_NEIGHBOURS = 200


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
class Outlook:
    """A patient's predicted curve, from 0 to the longest follow-up."""

    times: np.ndarray
    survival: np.ndarray
    low: np.ndarray  # the lowest and highest of the ensemble's members: no confidence interval
    high: np.ndarray
    members: int

    def risk(self, times: ArrayLike) -> np.ndarray:
        """Exact at the times that `outlook` was given; NaN past the longest follow-up."""
        return self._risk(self.survival, times)

    def spread(self, times: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The members' lowest and highest risk."""
        return self._risk(self.high, times), self._risk(self.low, times)

    def median(self, until: float) -> float | None:
        """When the curve falls to one half; None if it does not by `until`."""
        if np.interp(until, self.times, self.survival) > 0.5:
            return None
        return float(np.interp(-0.5, -self.survival, self.times))

    def _risk(self, survival: np.ndarray, times: ArrayLike) -> np.ndarray:
        return 1 - np.interp(np.asarray(times, float), self.times, survival, right=np.nan)


@dataclass(frozen=True, eq=False)
class Group:
    """Other patients of the cohort, and what happened to them by one time."""

    rows: np.ndarray  # the closest first
    predicted: np.ndarray  # their held-out risks
    curve: KaplanMeier
    observed: Estimate  # Kaplan-Meier risk: the figure that the model predicts


def cohort_patient(study: Study, row: int) -> Patient:
    return Patient(study.cohort.predictors.iloc[[row]], row, int(study.fold[row]))


def new_patient(study: Study, values: Mapping[str, Value]) -> Patient:
    """Whatever `values` leaves out is unknown."""
    return changed(Patient(study.cohort.predictors.iloc[:0].reindex([0])), values)


def changed(patient: Patient, values: Mapping[str, Value]) -> Patient:
    """The same patient, answered by the same model, with some other values."""
    frame = patient.values.copy()
    for name, value in values.items():
        if frame[name].dtype == "category":
            frame[name] = pd.Categorical([value])
        else:
            frame[name] = np.nan if value is None else float(value)
    return replace(patient, values=frame)


def outlook(study: Study, patient: Patient, times: ArrayLike = ()) -> Outlook:
    """The curve on a fine grid that holds the horizon and `times`."""
    result = study.methods[MAIN]
    longest = result.models.longest_follow_up
    grid = np.unique(np.r_[np.linspace(0, longest, CURVE_POINTS), result.curves.times, times])
    grid = grid[grid <= longest]
    survival = result.models.survival(patient.values, grid, patient.fold)[0].astype(float)
    members = result.models.member_survival(patient.values, grid, patient.fold)[:, 0]
    low, high = np.minimum(members.min(axis=0), survival), np.maximum(members.max(axis=0), survival)
    return Outlook(grid, survival, low, high, len(members))


def flags(study: Study, ordinary: Ordinary, patient: Patient) -> list[str]:
    """Reasons to distrust this patient's numbers, each a phrase."""
    found = list(filter(None, flag_rows(patient.values, study.cohort.reading.predictors)))
    if leaking := study.cohort.reading.leaking:
        found.append(f"the model uses {listed(map(quoted, leaking))}, which can tell the outcome")
    return found + [
        words for words, holds in cautions(ordinary, patient.values).items() if holds[0]
    ]


def of_similar_risk(study: Study, patient: Patient, risk: float, time: float) -> Group:
    """The tenth of the cohort whose held-out risk by `time` is closest to `risk`."""
    predicted = 1 - study.methods[MAIN].curves.at(time).astype(float)
    size = np.clip(len(predicted) // 10, FEWEST_COMPARED, MOST_OF_SIMILAR_RISK)
    rows = closest(np.abs(predicted - risk), size, patient.row)
    return _group(study.cohort, rows, predicted[rows], time)


def neighbours(study: Study, patient: Patient, time: float) -> tuple[Group, np.ndarray]:
    """The nearest patients in the held-out embedding, and this patient's place on the map."""
    result, patient_map = study.methods[MAIN], study.maps[MAIN]
    point = result.models.embedding(patient.values, patient_map.frames, patient.fold)
    size = np.clip(len(study.cohort) // 50, FEWEST_COMPARED, MOST_NEIGHBOURS)
    rows = closest(np.linalg.norm(patient_map.embedding - point, axis=1), size, patient.row)
    predicted = 1 - result.curves.take(rows).at(time).astype(float)
    drawn = np.flatnonzero(patient_map.rows == patient.row)
    place = patient_map.xy[drawn] if len(drawn) else patient_map.place(point)
    return _group(study.cohort, rows, predicted, time), place[0]


def hazard(times: np.ndarray, survival: np.ndarray) -> np.ndarray:
    """The average event rate between each time and the next; NaN once nobody is left."""
    return -np.diff(np.log(np.where(survival > 0, survival, np.nan))) / np.diff(times)


def closest(distance: np.ndarray, size: int, own: int | np.ndarray | None) -> np.ndarray:
    """Nobody counts among their own. Ties fall at random, as a file may be sorted by outcome."""
    if own is not None:
        distance[own] = np.inf
    size = min(size, len(distance) // 2)
    near = np.flatnonzero(distance <= np.partition(distance, size - 1)[size - 1])
    near = np.random.default_rng(0).permutation(near)
    return near[np.argsort(distance[near], kind="stable")[:size]]


def _group(cohort: Cohort, rows: np.ndarray, predicted: np.ndarray, time: float) -> Group:
    times, event = cohort.time[rows], cohort.event[rows]
    # With no competing event, the Aalen-Johansen risk is one minus Kaplan-Meier.
    observed = aalen_johansen(times, event, np.zeros_like(event)).estimate_at(time)
    return Group(rows, predicted, kaplan_meier(times, event), observed)

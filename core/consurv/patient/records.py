"""What a study says about one patient: their curve, and the checks that go beside it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from consurv.curves import Curves
from consurv.errors import InputError
from consurv.estimate import Estimate
from consurv.explain.unusual import Ordinary, cautions
from consurv.matching.columns import flag_rows
from consurv.methods import MAIN
from consurv.observed import Observed, observed_risk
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
class RiskCurve:
    """A patient's predicted curve, from 0 to the longest follow-up."""

    mean: Curves  # one row
    members: Curves  # a row for each network behind it

    @property
    def times(self) -> np.ndarray:
        return self.mean.times

    def risk(self, times: ArrayLike) -> np.ndarray:
        """Exact at the times that `risk_curve` was given; NaN past the longest follow-up."""
        return np.where(np.asarray(times) > self.times[-1], np.nan, self.mean.risk(times)[0])

    def spread(self, times: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The members' lowest and highest risk, which is no confidence interval."""
        risks, own = self.members.risk(times), self.risk(times)
        return np.minimum(risks.min(axis=0), own), np.maximum(risks.max(axis=0), own)

    def median(self, until: float) -> float | None:
        """When the risk reaches one half; None if it does not by `until`."""
        if self.risk(until) < 0.5:
            return None
        return float(np.interp(0.5, self.risk(self.times), self.times))


@dataclass(frozen=True, eq=False)
class Peers:
    """Other patients of the cohort, and what happened to them by one time."""

    rows: np.ndarray  # the closest first
    predicted: np.ndarray  # their held-out risks
    curve: Observed
    observed: Estimate  # their risk: the figure that the model predicts


def cohort_patient(study: Study, row: int) -> Patient:
    return Patient(study.cohort.predictors.iloc[[row]], row, int(study.fold[row]))


def new_patient(study: Study, values: Mapping[str, Value]) -> Patient:
    """Whatever `values` leaves out is unknown."""
    return changed(Patient(study.cohort.predictors.iloc[:0].reindex([0])), values)


def find_patient(study: Study, who: str | int | Mapping[str, Value]) -> Patient:
    """A patient of the cohort by identifier, or a new one by their values."""
    if hasattr(who, "keys"):
        return new_patient(study, dict(who))
    rows = np.flatnonzero(study.cohort.ids == str(who))
    if not len(rows):
        raise InputError(f"The cohort has no patient {quoted(str(who))}.")
    return cohort_patient(study, int(rows[0]))


def changed(patient: Patient, values: Mapping[str, Value]) -> Patient:
    """The same patient, answered by the same model, with some other values."""
    frame = patient.values.copy()
    for name, value in values.items():
        if name not in frame:
            raise InputError(f"The study has no predictor {quoted(name)}.")
        if frame[name].dtype == "category":
            frame[name] = pd.Categorical([value])
        else:
            frame[name] = np.nan if value is None else float(value)
    return replace(patient, values=frame)


def risk_curve(study: Study, patient: Patient, times: ArrayLike = ()) -> RiskCurve:
    """The curve on a fine grid that holds the horizon and `times`."""
    model, values = study.model(), patient.values
    longest = model.longest_follow_up
    grid = np.unique(np.r_[np.linspace(0, longest, CURVE_POINTS), model.horizon, times])
    grid = grid[grid <= longest]
    return RiskCurve(
        model.curves(values, grid, patient.fold), model.member_curves(values, grid, patient.fold)
    )


def flags(study: Study, ordinary: Ordinary, patient: Patient) -> list[str]:
    """Reasons to distrust this patient's numbers, each a phrase."""
    found = list(filter(None, flag_rows(patient.values, study.cohort.reading.predictors)))
    if leaking := study.cohort.reading.leaking:
        found.append(f"the model uses {listed(map(quoted, leaking))}, which can tell the outcome")
    return found + [
        words for words, holds in cautions(ordinary, patient.values).items() if holds[0]
    ]


def of_similar_risk(study: Study, patient: Patient, risk: float, time: float) -> Peers:
    """The tenth of the cohort whose held-out risk by `time` is closest to `risk`."""
    predicted = study.held_out().risk(time)
    size = np.clip(len(predicted) // 10, FEWEST_COMPARED, MOST_OF_SIMILAR_RISK)
    rows = closest(np.abs(predicted - risk), size, patient.row)
    return _peers(study, rows, time)


def neighbours(study: Study, patient: Patient, time: float) -> tuple[Peers, np.ndarray]:
    """The nearest patients in the held-out embedding, and this patient's place on the map."""
    patient_map = study.maps[MAIN]
    point = study.model().embedding(patient.values, patient_map.frames, patient.fold)
    size = np.clip(len(study.cohort) // 50, FEWEST_COMPARED, MOST_NEIGHBOURS)
    rows = closest(np.linalg.norm(patient_map.embedding - point, axis=1), size, patient.row)
    drawn = np.flatnonzero(patient_map.rows == patient.row)
    place = patient_map.xy[drawn] if len(drawn) else patient_map.place(point)
    return _peers(study, rows, time), place[0]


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


def _peers(study: Study, rows: np.ndarray, time: float) -> Peers:
    theirs = study.held_out().take(rows)
    curve = observed_risk(theirs.outcome)
    return Peers(rows, theirs.risk(time), curve, curve.estimate_at(time))

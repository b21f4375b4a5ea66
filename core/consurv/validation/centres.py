"""Validation within a study: refit without one centre, or without the latest patients."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from consurv.cohort.choices import same_column
from consurv.cohort.numerals import as_text, is_text, number_text, to_numbers
from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.estimate import Estimate
from consurv.evaluation.horizon import check_horizon, default_horizon, latest_horizon
from consurv.evaluation.measures import HORIZON_MEASURES, MEASURES
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.scores import MIN_PATIENTS, score
from consurv.methods import MAIN
from consurv.notices import Notice, Summarised
from consurv.study.checks import FEWEST_EVENTS, FEWEST_PATIENTS
from consurv.study.model import Model
from consurv.study.progress import OnProgress, Progress
from consurv.study.records import Study
from consurv.validation import external
from consurv.validation.pooling import SCALES, Pooled, pool
from consurv.words import counted, duration, listed, quoted

MOST_CENTRES = 200
_CALENDAR = re.compile(r"year|date|(?<![a-z])yr", re.I)
_PLACE = re.compile(r"cent(re|er)|site|hosp|inst|clinic(?!al)|countr|region", re.I)


@dataclass(frozen=True)
class Centre:
    """A centre, or the latest period, scored by a model that saw none of its patients."""

    name: str
    patients: int
    events: int  # by the horizon
    measures: dict[str, Estimate]  # the ten
    reason: str | None = None  # why it was not scored


@dataclass(frozen=True, repr=False)
class LeftOut(Summarised):
    created: str
    column: str
    method: str
    unit: str | None
    horizon: float
    notices: tuple[Notice, ...]
    groups: tuple[Centre, ...]
    pooled: dict[str, Pooled]  # of C, O/E and the slope
    earlier: int | None = None  # in a split by time, the patients trained on

    def summary(self) -> dict[str, str]:
        when, first = duration(self.horizon, self.unit), self.groups[0]
        if self.earlier:
            tested, estimates = f"{first.patients:,} patients, {first.name}", first.measures
        else:
            tested = f"each of {len(self.groups):,} values of {quoted(self.column)}, pooled"
            estimates = {key: one.mean for key, one in self.pooled.items()}
        measures = {MEASURES[key].by(when).label: estimates[key].text() for key in SCALES}
        return {"Tested on": tested, "Horizon": when, **measures}


def columns_to_leave_out(cohort: Cohort) -> list[str]:
    """Those that could name a centre or a time, the likeliest first."""
    frame = cohort.descriptors.join(cohort.predictors.iloc[:, :1000])
    possible = [
        name for name in frame if _calendar(frame[name]) is not None or _is_codes(frame[name])
    ]
    return sorted(
        possible, key=lambda name: (not _PLACE.search(name), _calendar(frame[name]) is None)
    )


def leave_out(
    study: Study,
    column: str,
    horizon: float | None = None,
    method: str = MAIN,
    on_progress: OnProgress = lambda progress: None,
) -> LeftOut:
    """`column` is no predictor in these fits. A year or a date gives a split by time."""
    values, unit = _column(study.cohort, column), study.cohort.reading.endpoint.unit
    column, method = str(values.name), study.model(method).method
    predictors = study.cohort.predictors.drop(columns=column, errors="ignore")
    cohort = replace(study.cohort, predictors=predictors, source=None)
    if predictors.columns.empty:
        raise InputError(f"Column {quoted(column)} is the only predictor, so none would be left.")
    at, notices = study.horizon if horizon is None else horizon, list(study.notices)
    check_horizon(cohort.outcome, at, unit)

    blank, years = values.isna().to_numpy(), _calendar(values)
    if years is None:
        centres = as_text(values)
        tested = {str(name): (centres == name).to_numpy() for name in centres.cat.categories}
        usable, blanks = (
            np.ones(len(cohort), bool),
            "Such patients are trained on, and never scored.",
        )
    else:
        tested, usable, blanks = _latest_third(column, years), ~blank, "Such patients are left out."
        (latest,) = tested.values()
        at = _reached(cohort, usable & ~latest, latest, at, asked=horizon is not None)
        if horizon is None and at != study.horizon:
            text = (
                f"The horizon is {duration(at, unit)}, since follow-up is too short for the "
                f"study's {duration(study.horizon, unit)}."
            )
            notices.append(Notice("horizon", text, serious=False))
    if blank.any():
        text = f"{quoted(column)} is blank for {counted(int(blank.sum()), 'patient')}. {blanks}"
        notices.append(Notice("blank", text, serious=False))

    groups, trained = [], 0
    for index, (name, rows) in enumerate(tested.items()):
        on_progress(Progress(index / len(tested), f"Refitting, {index + 1} of {len(tested)}"))
        # A relative, or the other eye, at another centre must not be trained on either.
        related = rows if cohort.group is None else np.isin(cohort.group, cohort.group[rows])
        seen = cohort.take(usable & ~related)
        groups.append(_score_centre(study, method, name, seen, cohort.take(rows), at))
        trained = len(seen)
    if all(group.reason for group in groups):
        raise InputError(
            f"No group of {quoted(column)} can be scored; {quoted(groups[0].name)}, for one, is "
            f"{groups[0].reason}. Choose a column with larger groups."
        )
    pooled = {key: pool(key, [group.measures[key] for group in groups]) for key in SCALES}
    earlier = None if years is None else trained
    facts = external.now(), column, method, unit, float(at)
    return LeftOut(*facts, tuple(notices), tuple(groups), pooled, earlier)


def _score_centre(
    study: Study, method: str, name: str, seen: Cohort, centre: Cohort, horizon: float
) -> Centre:
    from consurv.study.cross_validation import fit_estimator  # imports torch

    events = int(centre.outcome.status_at(horizon).event.sum())
    # Few events alone must not rule a centre out, or those that did best would go unseen.
    usual = len(centre) * study.cohort.outcome.status_at(horizon).event.mean()
    reason = None
    if len(centre) < external.FEWEST_PATIENTS or max(events, usual) < MIN_PATIENTS:
        reason = "too small to score"
    elif seen.outcome.events < FEWEST_EVENTS or len(seen) < FEWEST_PATIENTS:
        reason = "so large that too few other patients are left to train on"
    elif seen.outcome.time.max() < horizon:
        reason = "the only one followed to the horizon"
    if reason:
        measures = dict.fromkeys(HORIZON_MEASURES, Estimate(reason=reason))
        return Centre(name, len(centre), events, measures, reason)
    seed = study.settings.seed
    model = Model(
        method, seen.reading, horizon, (fit_estimator(seen, study.settings, method, seed),)
    )
    curves = model.curves(centre.predictors, [horizon])
    scores = score(Predictions(centre.outcome, curves, group=centre.group), horizon, seed)
    return Centre(name, len(centre), events, scores.measures)


def _column(cohort: Cohort, name: str) -> pd.Series:
    frames = (cohort.predictors, cohort.descriptors)
    found = same_column(name, frames[0].columns.append(frames[1].columns))
    if found is None:
        raise InputError(
            f"The study holds no column {quoted(name)} to leave out. Choose from "
            f"{listed(map(quoted, columns_to_leave_out(cohort)), 'or') or 'none'}."
        )
    values = frames[found not in frames[0]][found]
    if _calendar(values) is None and not _is_codes(values):
        raise InputError(
            f"Column {quoted(found)} has {values.nunique():,} different values, and is no year or "
            f"date. Choose one that names from 2 to {MOST_CENTRES} centres."
        )
    return values


def _is_codes(values: pd.Series) -> bool:
    whole = is_text(values) or bool((values.dropna() % 1 == 0).all())
    return whole and 2 <= values.nunique() <= MOST_CENTRES


def _calendar(values: pd.Series) -> np.ndarray | None:
    """The column's years, if it holds years or dates. A centre's code may look like one."""
    (years, words), name = to_numbers(values), str(values.name)
    known = years[~np.isnan(years)]
    if words or len(np.unique(known)) < 2 or (is_text(values) and not _CALENDAR.search(name)):
        return None
    in_range = known.min() >= 1800 and known.max() <= 2100
    two_digits = name.lower() in ("year", "yr") and known.min() >= 0
    return years if two_digits or (in_range and not _PLACE.search(name)) else None


def _latest_third(column: str, years: np.ndarray) -> dict[str, np.ndarray]:
    """As near to a third as it can be, with the patients of one year or month kept together."""
    ordered = np.sort(years[~np.isnan(years)])
    starts = np.flatnonzero(np.diff(ordered) > 0) + 1
    first = ordered[starts[np.abs(starts - 2 * len(ordered) / 3).argmin()]]
    when = number_text(first)
    if np.any(ordered % 1):
        when = f"{int(first)}-{min(int(first % 1 * 12 + 0.05), 11) + 1:02}"
    return {f"{column} from {when}": years >= first}


def _reached(
    cohort: Cohort, earlier: np.ndarray, latest: np.ndarray, horizon: float, asked: bool
) -> float:
    """The horizon, or a round earlier one where the latest patients do not reach the study's."""
    unit = cohort.reading.endpoint.unit
    shorter = min((cohort.outcome.take(rows) for rows in (latest, earlier)), key=latest_horizon)
    if asked or horizon <= latest_horizon(shorter):
        check_horizon(shorter, horizon, unit)
        return horizon
    return default_horizon(shorter, unit)

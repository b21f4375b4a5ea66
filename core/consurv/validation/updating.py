"""Recalibrating a model to a new site, as far as cross-validation there supports it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from consurv.cohort.records import Cohort, Reading
from consurv.cohort.table import FRAME_NAME
from consurv.curves import Curves
from consurv.errors import InputError
from consurv.evaluation.horizon import latest_horizon
from consurv.evaluation.measures import MEASURES
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.scores import HorizonScores, score
from consurv.evaluation.ties import coarse_times
from consurv.matching.mapping import Mapping
from consurv.matching.patients import SecondCohort
from consurv.model.folds import deal_folds
from consurv.notices import Notice, Summarised
from consurv.outcome import Outcome
from consurv.study.model import Model
from consurv.study.recalibration import Recalibration, log_rates
from consurv.study.records import FOLDS, Study, model_in_use
from consurv.validation import external
from consurv.validation.rates import Rates, event_edges
from consurv.words import counted, duration, quoted

FEWEST_EVENTS = 10
# A further term must gain this much held-out log likelihood. Chance gives it one time in twenty.
MARGIN = 1.0
CALIBRATION = ("observed_expected", "slope", "ici", "e90", "brier")


@dataclass(frozen=True)
class Change:
    """To one cause: log rate becomes shift + mean + slope * (log rate - the site's mean)."""

    cause: str
    terms: int  # 0 for no change, 1 for the shift alone, 2 for the slope too
    shift: float
    slope: float
    gains: tuple[float, ...]  # of 1 and of 2 terms over none, in held-out log likelihood


@dataclass(frozen=True, repr=False)
class Update(Summarised):
    """Plain values with no patient rows. Times are in the model's unit."""

    created: str
    reading: Reading  # of the site's file
    mapping: Mapping
    method: str
    event_name: str
    unit: str | None
    horizon: float
    notices: tuple[Notice, ...]
    site: str  # a sentence: where and on how many patients
    changes: tuple[Change, ...]
    recalibration: Recalibration | None  # None where no change is best
    before: HorizonScores
    after: HorizonScores  # cross-validated

    def applied_to(self, model: Model) -> Model:
        origin = model.origin
        if origin and not self.recalibration:  # unchanged, it still says where it was tried
            tried = Notice("recalibrated", self.site, serious=False)
            origin = replace(origin, notices=(*origin.notices, tried))
        return replace(model, recalibration=self.recalibration, origin=origin, horizon=self.horizon)

    def summary(self) -> dict[str, str]:
        facts = {
            "Result": self.site,
            "Horizon": duration(self.horizon, self.unit),
        }
        for key in CALIBRATION:
            before, after = (one.measures[key].text() for one in (self.before, self.after))
            facts[MEASURES[key].label] = before + f", then {after}" * bool(self.recalibration)
        return facts


@dataclass(frozen=True, repr=False, eq=False)
class Recalibrated(Update):
    model: Model  # for the new site


def recalibrate(
    source: Study | Model,
    second: SecondCohort,
    horizon: float,
    site: str | None = None,
    method: str | None = None,
) -> Recalibrated:
    """`site` is the name by which the new model tells where it was adjusted."""
    earlier = model_in_use(source, None).recalibration
    model = replace(model_in_use(source, method), recalibration=None)
    source = model if earlier else source
    cohort, unit = external.new_patients(source, second), second.scale.unit
    external.check_supported(source, cohort, horizon, unit)
    outcome = cohort.outcome
    until = max(horizon, _round(min(latest_horizon(outcome), external.latest_of(source)), np.floor))
    _check(model, outcome, until)

    even = (_round(time, np.round) for time in until * np.linspace(0, 1, 41)[1:-1] ** 2)
    times = np.unique([0.0, *even, *coarse_times(outcome, until), horizon, until])
    edges = event_edges(outcome, until)
    curves = model.curves(cohort.predictors, np.r_[times, edges])
    base, binned = (curves.incidence[..., np.searchsorted(curves.times, t)] for t in (times, edges))
    fold = deal_folds(outcome, FOLDS, 0, cohort.group)
    endpoint, rates = model.reading.endpoint, log_rates(binned)
    names = [endpoint.event_name, endpoint.competing_name or ""][: model.causes]
    fits = [
        _choose(name, Rates.of(rates[:, index], edges, outcome, index + 1), fold)
        for index, name in enumerate(names)
    ]
    changes = tuple(change for change, _ in fits)

    predicted = Predictions(outcome, curves, group=cohort.group)
    before = after = score(predicted, horizon)
    changed, recalibration = any(change.terms for change in changes), None
    site = _site(cohort, site, duration(until, unit) if changed else None)
    if changed:
        risk, logs = np.empty(len(cohort)), log_rates(base)
        for k in range(FOLDS):
            held_out = _adjustment(times, logs[fold != k], [by_fold[k] for _, by_fold in fits])
            risk[fold == k] = held_out.apply(base[fold == k], [horizon])[:, 0, 0]
        after = score(replace(predicted, curves=Curves.of_risk(risk, horizon), fold=fold), horizon)
        recalibration = replace(
            _adjustment(times, logs, [(change.shift, change.slope) for change in changes]),
            site=site,
            sha256=cohort.reading.sha256,
            scores=replace(after, calibration=None, decision=None, risk_edges=(), risk_counts=()),
        )
    notices = external.second_cohort_notices(source, second, cohort, horizon)
    if earlier:
        text = (
            "The model was recalibrated before. That is undone, and this starts from the original."
        )
        notices += (Notice("recalibrated", text),)
    update = Update(
        external.now(),
        cohort.reading,
        second.mapping,
        model.method,
        endpoint.event_name,
        unit,
        float(horizon),
        notices,
        site,
        changes,
        recalibration,
        before,
        after,
    )
    return Recalibrated(**vars(update), model=update.applied_to(model))


def _check(model: Model, outcome: Outcome, until: float) -> None:
    if outcome.causes > model.causes:
        raise InputError(
            "The file has a competing event and the model knows none, so no adjustment could give "
            "these patients' real risks. Train a model with the competing event."
        )
    if (events := int(outcome.status_at(until).event.sum())) < FEWEST_EVENTS:
        raise InputError(
            f"The file has {counted(events, 'event')} within the follow-up that both cohorts "
            f"support. Recalibration needs at least {FEWEST_EVENTS}."
        )


def _choose(name: str, rates: Rates, fold: np.ndarray) -> tuple[Change, list[tuple[float, float]]]:
    """The change that cross-validation prefers, and its shift and slope without each fold."""
    if rates.event.sum() < FEWEST_EVENTS:
        return Change(name, 0, 0.0, 1.0, ()), [(0.0, 1.0)] * FOLDS
    fits, likelihoods = [], np.zeros(3)
    for k in range(FOLDS):
        seen, held_out = rates.take(fold != k), rates.take(fold == k)
        fits.append([seen.fit(terms) for terms in range(3)])
        likelihoods += [held_out.likelihood(seen.log_rate.mean(axis=0), *fit) for fit in fits[-1]]
    terms = int(np.argmax(likelihoods - MARGIN * np.arange(3)))
    gains = tuple((likelihoods[1:] - likelihoods[0]).tolist())
    return Change(name, terms, *rates.fit(terms), gains), [own[terms] for own in fits]


def _adjustment(
    times: np.ndarray, logs: np.ndarray, fits: list[tuple[float, float]]
) -> Recalibration:
    shifts, slopes = np.array(fits).T
    offsets = shifts[:, None] + (1 - slopes[:, None]) * logs.mean(axis=0)
    return Recalibration(
        tuple(times.tolist()), tuple(map(tuple, offsets.tolist())), tuple(slopes.tolist())
    )


def _site(cohort: Cohort, site: str | None, until: str | None) -> str:
    """`until` is how far the adjusted model reaches; None if it was not adjusted."""
    name, day = site or cohort.reading.file_name, external.now()[:10]
    where = f"a cohort of {len(cohort):,} patients with {cohort.outcome.events:,} events"
    where = where if name == FRAME_NAME else f"{quoted(name)}, {where}"
    if until is None:
        return f"The model was tried on {day} on {where}, where no change was best."
    return (
        f"The model was recalibrated on {day} to {where}. It is meant for patients like those, "
        f"up to {until}."
    )


def _round(time: float, how: Callable[[float], float]) -> float:
    """To two digits, so that the model holds no patient's own time."""
    step = 10.0 ** np.floor(np.log10(time) - 1)
    return float(f"{how(time / step + 1e-9) * step:.2g}")

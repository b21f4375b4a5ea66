"""Fitting one method on five folds, and what each patient gets from the fold that held them out."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from time import perf_counter

import numpy as np

from consurv.cohort.records import Cohort
from consurv.embedding.alignment import align
from consurv.embedding.patient_map import PatientMap, draw_map
from consurv.errors import InputError
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.ties import coarse_times
from consurv.methods import METHODS, estimator_class
from consurv.model.base import SurvivalEstimator
from consurv.model.folds import deal_folds
from consurv.model.timegrid import bin_edges
from consurv.model.training import Check
from consurv.study.model import MethodResult, Model
from consurv.study.progress import Loss
from consurv.study.records import FOLDS, Settings, Study

MOST_ALIGNED = 10_000
CURVE_STEPS = 32
type OnFold = Callable[[int, list[Loss]], None]


@dataclass(frozen=True, eq=False)
class CrossValidation:
    cohort: Cohort
    settings: Settings
    horizon: float
    fold: np.ndarray
    repeat: int = 0  # the first gives the stored models; the others only add to the verdict

    @classmethod
    def deal(
        cls, cohort: Cohort, settings: Settings, horizon: float, repeat: int = 0
    ) -> CrossValidation:
        fold = deal_folds(cohort.outcome, FOLDS, _seed(settings, repeat), cohort.group)
        return cls(cohort, settings, horizon, fold, repeat)

    def run(self, method: str, on_fold: OnFold = lambda fold, losses: None) -> MethodResult:
        """`on_fold` is given the fold in hand and the losses so far."""
        started = perf_counter()
        losses: list[Loss] = []

        def fit(fold: int) -> SurvivalEstimator:
            def record(check: Check) -> None:
                losses.append(Loss(fold, check.step, check.training, check.validation))
                on_fold(fold, losses)

            on_fold(fold, losses)
            seed = _seed(self.settings, self.repeat) * FOLDS + fold
            seen = self.cohort.take(self.fold != fold)
            return fit_estimator(seen, self.settings, method, seed, record)

        estimators = tuple(fit(fold) for fold in range(FOLDS))
        model = Model(method, self.cohort.reading, self.horizon, estimators)
        curves = model.curves(self.cohort.predictors, self._curve_times(), self.fold)
        if not np.isfinite(curves.incidence.sum()):
            raise InputError(f"{method} did not converge on this cohort. Try another seed.")
        return MethodResult(model, curves, perf_counter() - started, tuple(losses))

    def held_out(self, result: MethodResult) -> Predictions:
        return Predictions(self.cohort.outcome, result.curves, self.fold, self.cohort.group)

    def held_out_by_method(self, results: dict[str, MethodResult]) -> dict[str, Predictions]:
        return {name: self.held_out(results[name]) for name in METHODS if name in results}

    def map(self, result: MethodResult) -> PatientMap:
        """Each patient stands where the model that never saw them puts them."""
        cohort, model = self.cohort, result.model
        sample = cohort.predictors.iloc[:: -(-len(cohort) // MOST_ALIGNED)]
        frames = align([model.embed(fold, sample) for fold in range(FOLDS)])
        embedding = model.embedding(cohort.predictors, frames, self.fold)
        risk = result.curves.risk(self.horizon)
        return draw_map(embedding, frames, cohort.outcome, self.settings.seed, risk, cohort.group)

    def _curve_times(self) -> np.ndarray:
        """Dense where events are, even up to the horizon, and holding the horizon itself."""
        outcome = self.cohort.outcome
        even = np.linspace(0, self.horizon, CURVE_STEPS + 1)
        beyond = np.linspace(self.horizon, outcome.time.max(), CURVE_STEPS // 4 + 1)
        steps = bin_edges(outcome, CURVE_STEPS), coarse_times(outcome, self.horizon)
        return np.unique(np.concatenate([*steps, even, beyond]))


def folds_of(study: Study) -> CrossValidation:
    return CrossValidation(study.cohort, study.settings, study.horizon, study.fold)


def fit_estimator(
    cohort: Cohort,
    settings: Settings,
    method: str,
    seed: int,
    on_check: Callable[[Check], None] | None = None,
) -> SurvivalEstimator:
    """One method on all of these patients, with those of the settings that it takes."""
    estimator, given = estimator_class(method)(random_state=seed), asdict(settings)
    estimator.set_params(**{name: given[name] for name in given.keys() & estimator.get_params()})
    return estimator.fit(cohort.predictors, cohort.outcome, cohort.group, on_check)


def _seed(settings: Settings, repeat: int) -> int:
    """No repeat of one seed is another seed's."""
    return settings.seed + repeat * 2**32

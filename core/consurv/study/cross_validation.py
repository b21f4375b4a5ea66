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
from consurv.methods import estimator_class
from consurv.model.base import SurvivalEstimator
from consurv.model.folds import deal_folds
from consurv.model.timegrid import bin_edges
from consurv.model.training import Check
from consurv.study.model import MethodResult, Model
from consurv.study.progress import Loss
from consurv.study.records import FOLDS, Settings

MOST_ALIGNED = 10_000
CURVE_STEPS = 32


@dataclass(frozen=True, eq=False)
class CrossValidation:
    cohort: Cohort
    settings: Settings
    horizon: float
    fold: np.ndarray

    @classmethod
    def deal(cls, cohort: Cohort, settings: Settings, horizon: float) -> "CrossValidation":
        fold = deal_folds(cohort.outcome, FOLDS, settings.seed, cohort.group)
        return cls(cohort, settings, horizon, fold)

    def run(self, method: str, on_progress: Callable[[int, list[Loss]], None]) -> MethodResult:
        """`on_progress` is given the fold in hand and the losses so far."""
        started = perf_counter()
        losses: list[Loss] = []

        def fit(fold: int) -> SurvivalEstimator:
            def record(check: Check) -> None:
                losses.append(Loss(fold, check.step, check.training, check.validation))
                on_progress(fold, losses)

            on_progress(fold, losses)
            seen = self.cohort.take(self.fold != fold)
            estimator = self._estimator(method, fold)
            return estimator.fit(seen.predictors, seen.outcome, seen.group, record)

        estimators = tuple(fit(fold) for fold in range(FOLDS))
        model = Model(method, self.cohort.reading, self.horizon, estimators)
        curves = model.curves(self.cohort.predictors, self._curve_times(), self.fold)
        if not np.isfinite(curves.incidence.sum()):
            raise InputError(f"{method} did not converge on this cohort. Try another seed.")
        return MethodResult(model, curves, perf_counter() - started, tuple(losses))

    def held_out(self, result: MethodResult) -> Predictions:
        return Predictions(self.cohort.outcome, result.curves, self.fold, self.cohort.group)

    def map(self, model: Model) -> PatientMap:
        """Each patient stands where the model that never saw them puts them."""
        cohort = self.cohort
        sample = cohort.predictors.iloc[:: -(-len(cohort) // MOST_ALIGNED)]
        frames = align([model.embed(fold, sample) for fold in range(FOLDS)])
        embedding = model.embedding(cohort.predictors, frames, self.fold)
        return draw_map(embedding, frames, cohort.outcome, self.settings.seed)

    def _estimator(self, method: str, fold: int) -> SurvivalEstimator:
        estimator = estimator_class(method)(random_state=self.settings.seed * FOLDS + fold)
        settings = asdict(self.settings)
        shared = settings.keys() & estimator.get_params().keys()
        return estimator.set_params(**{name: settings[name] for name in shared})

    def _curve_times(self) -> np.ndarray:
        """Dense where events are, even up to the horizon, and holding the horizon itself."""
        outcome = self.cohort.outcome
        even = np.linspace(0, self.horizon, CURVE_STEPS + 1)
        beyond = np.linspace(self.horizon, outcome.time.max(), CURVE_STEPS // 4 + 1)
        return np.unique(np.concatenate([bin_edges(outcome, CURVE_STEPS), even, beyond]))

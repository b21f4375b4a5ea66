"""Fitting one method on five folds, and what each patient gets from the fold that held them out."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from time import perf_counter

import numpy as np
import pandas as pd

from consurv.cohort.records import Cohort
from consurv.curves import Curves
from consurv.embedding.alignment import align
from consurv.embedding.patient_map import PatientMap, draw_map
from consurv.errors import InputError
from consurv.methods import estimator_class
from consurv.model.base import SurvivalEstimator
from consurv.model.folds import deal_folds
from consurv.model.timegrid import bin_edges
from consurv.model.training import Check
from consurv.study.model import FoldModels
from consurv.study.records import FOLDS, Loss, MethodResult, Settings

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
        fold = deal_folds(cohort.time, cohort.event, FOLDS, settings.seed)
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
            rows = self.fold != fold
            y = pd.DataFrame({"event": self.cohort.event[rows], "time": self.cohort.time[rows]})
            return self._estimator(method, fold).fit(self.cohort.predictors[rows], y, record)

        models = FoldModels(tuple(fit(fold) for fold in range(FOLDS)))
        times = self._curve_times()
        survival = models.survival(self.cohort.predictors, times, self.fold)
        if not np.isfinite(survival.sum()):
            raise InputError(f"{method} did not converge on this cohort. Try another seed.")
        return MethodResult(
            models, Curves(times, survival), perf_counter() - started, tuple(losses)
        )

    def map(self, models: FoldModels) -> PatientMap:
        """Each patient stands where the model that never saw them puts them."""
        cohort = self.cohort
        sample = cohort.predictors.iloc[:: -(-len(cohort) // MOST_ALIGNED)]
        frames = align([models.embed(fold, sample) for fold in range(FOLDS)])
        embedding = models.embedding(cohort.predictors, frames, self.fold)
        return draw_map(embedding, frames, cohort.time, cohort.event, self.settings.seed)

    def _estimator(self, method: str, fold: int) -> SurvivalEstimator:
        estimator = estimator_class(method)(random_state=self.settings.seed * FOLDS + fold)
        settings = asdict(self.settings)
        shared = settings.keys() & estimator.get_params().keys()
        return estimator.set_params(**{name: settings[name] for name in shared})

    def _curve_times(self) -> np.ndarray:
        """Dense where events are, even up to the horizon, and holding the horizon itself."""
        time, event = self.cohort.time, self.cohort.event
        even = np.linspace(0, self.horizon, CURVE_STEPS + 1)
        beyond = np.linspace(self.horizon, time.max(), CURVE_STEPS // 4 + 1)
        return np.unique(np.concatenate([bin_edges(time, event, CURVE_STEPS), even, beyond]))

"""The scikit-learn interface that every method shares."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import torch
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from consurv.errors import InputError
from consurv.evaluation.concordance import harrell_c
from consurv.model.batches import Batch, as_batch
from consurv.model.causes import CauseSpecific, censor_others, own_inputs
from consurv.model.columns import Basis
from consurv.model.features import Features, part_of
from consurv.model.folds import deal_folds
from consurv.model.frames import as_frame
from consurv.model.learning import learn_features
from consurv.model.network import Layout
from consurv.model.rounding import rounded_end, rounded_times
from consurv.model.threads import one_thread
from consurv.model.timegrid import bin_edges, bins_for, incidence_at
from consurv.model.training import Check, Network, Schedule, train
from consurv.outcome import Outcome

FEWEST_EVENTS = 5
FEWEST_PATIENTS = 10


@dataclass(frozen=True, eq=False)
class SurvivalFunction:
    """One patient's event-free probability as a function of time, as scikit-survival has them."""

    x: np.ndarray
    y: np.ndarray

    def __call__(self, times: Any) -> np.ndarray:
        # The hazard is constant between two times, so the logarithm is straight.
        return np.exp(np.interp(times, self.x, np.log(np.maximum(self.y, 1e-300)), right=np.nan))


class SurvivalEstimator(BaseEstimator):
    """Features, time grid and curves. A method adds its network and how to fit it.

    Attributes
    ----------
    causes_ : how many kinds of event there are.
    horizon_ : the 95th percentile of the training times, up to which `predict` looks.
    longest_follow_up_ : the last time for which there is a prediction. Both are rounded up.
    """

    basis: ClassVar[Basis] = "rank"
    members: ClassVar[int] = 5
    knows_causes: ClassVar[bool] = False  # otherwise it is fitted once a cause

    def __init__(self, *, random_state: int | None = None, device: str = "cpu") -> None:
        self.random_state = random_state
        self.device = device

    @one_thread()
    def fit(
        self, X: Any, y: Any, groups: Any = None, on_check: Callable[[Check], None] | None = None
    ) -> Self:
        """Fit to `X`, a DataFrame (text and blanks allowed), array or sparse matrix.

        `y` is a DataFrame with `event` and `time`, or a structured array as in scikit-survival.
        `event` is 0 for censoring, 1 for the event, and 2 and up for competing events.
        Patients who share a value of `groups` stay on one side of every inner split.
        `on_check` is given the losses as training goes on.
        """
        frame, outcome = as_frame(X), Outcome.of_target(y)
        _check_enough(frame, outcome, groups)
        self.causes_, ordered = outcome.causes, np.sort(outcome.time)
        group = None if groups is None else pd.factorize(pd.Series(groups))[0]
        self.features_ = self._features(frame, outcome, group)
        self.edges_ = bin_edges(outcome, self._bins(outcome))
        self.longest_follow_up_ = rounded_end(ordered)
        horizon = np.quantile(ordered[ordered > 0], 0.95, method="inverted_cdf")
        self.horizon_ = float(rounded_times(ordered, horizon))
        random = np.random.default_rng(self.random_state)
        self.network_ = self.new_network(random)
        x = torch.as_tensor(self.features_.transform(frame), device=self.device)
        fold = deal_folds(outcome, self.members, int(random.integers(2**32)), group)
        parts = [(self.network_, x, outcome)]
        if isinstance(self.network_, CauseSpecific):
            parts = [
                (network, own_inputs(x, self.network_.inputs, k), censor_others(outcome, k + 1))
                for k, network in enumerate(self.network_.networks)
            ]
        with torch.enable_grad():
            for network, inputs, own in parts:
                patients = as_batch(inputs, own, self.edges_, self.horizon_)
                self._fit_network(network, patients, fold, random, on_check or (lambda check: None))
                on_check = None  # the losses shown are those of the event of interest
        return self

    def predict_survival_function(self, X: Any, times: Any = None) -> np.ndarray:
        """Event-free probabilities, (patients, times), with `times` in the unit of `y`.

        Past the longest follow-up the result is NaN, with a warning. Without `times` it is
        one function of time for each patient, as in scikit-survival.
        """
        if times is None:
            check_is_fitted(self)
            end = self.longest_follow_up_
            grid = np.r_[self.edges_[self.edges_ < end], end]
            curves = self.predict_survival_function(X, grid)
            return np.array([SurvivalFunction(grid, curve) for curve in curves])
        return self._predict_states(X, times)[:, 0]

    def predict_cumulative_incidence(self, X: Any, times: Any) -> np.ndarray:
        """(patients, 1 + causes, times): the chance of no event, then the risk of each cause.

        They sum to 1. Past the longest follow-up the result is NaN, with a warning.
        """
        return self._predict_states(X, times)

    def incidence(self, X: Any, times: np.ndarray) -> np.ndarray:
        """Each cause's risk, (patients, causes, times), with the last value carried forward."""
        check_is_fitted(self)
        return self._apply(
            X,
            lambda x: incidence_at(self.edges_, self.network_.hazards(x).cpu().numpy(), times),
        )

    def predict(self, X: Any) -> np.ndarray:
        """Risk score, higher is worse: the share of the time up to `horizon_` that is lost."""
        check_is_fitted(self)
        times = np.union1d(self.edges_[self.edges_ < self.horizon_], self.horizon_)
        return np.trapezoid(self.incidence(X, times)[:, 0], times) / self.horizon_

    def score(self, X: Any, y: Any) -> float:
        """Harrell's C of `predict`."""
        return harrell_c(Outcome.of_target(y), self.predict(X))

    @property
    def n_features_in_(self) -> int:
        return len(self.features_.names)

    @property
    def feature_names_in_(self) -> np.ndarray:
        return np.array(self.features_.names, dtype=object)

    def new_network(self, random: np.random.Generator) -> Network:
        """An untrained network of the size that the fitted features and time grid need."""
        features, bins = self.features_, len(self.edges_) - 1
        layout = Layout(self.members, features.source, bins, additive=features.additive > 0)
        if self.knows_causes or self.causes_ == 1:
            return self._network(replace(layout, causes=self.causes_), random).to(self.device)
        networks = [self._network(layout, random) for _ in range(self.causes_)]
        return CauseSpecific(networks, layout.inputs).to(self.device)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _predict_states(self, X: Any, times: Any) -> np.ndarray:
        times = np.atleast_1d(np.asarray(times, dtype=float))
        if times.ndim != 1 or not (times >= 0).all():
            raise InputError(f"times must be a list of numbers of 0 or more, not {times!r}.")
        risks = self.incidence(X, times)
        states = np.concatenate([np.maximum(1 - risks.sum(axis=1, keepdims=True), 0), risks], 1)
        late = times > self.longest_follow_up_
        if late.any():
            states[..., late] = np.nan
            warnings.warn(
                f"No prediction past the longest follow-up, {self.longest_follow_up_:g}.",
                stacklevel=3,
            )
        return states

    def _network(self, layout: Layout, random: np.random.Generator) -> Network:
        raise NotImplementedError

    def _bins(self, outcome: Outcome) -> int:
        return bins_for(outcome)

    def _features(
        self, frame: pd.DataFrame, outcome: Outcome, group: np.ndarray | None
    ) -> Features:
        return learn_features(frame, outcome, self.basis, group)

    def _schedule(self, patients: int) -> Schedule:
        return Schedule.for_cohort(patients)

    def _fit_network(
        self,
        network: Network,
        patients: Batch,
        fold: np.ndarray,
        random: np.random.Generator,
        on_check: Callable[[Check], None],
    ) -> None:
        # With fewer groups than members, some members share a split.
        folds = np.resize(np.unique(fold), self.members)
        if not fold.any():
            raise InputError("All patients are in one group, so none can be set aside.")
        splits = [(np.flatnonzero(fold != own), np.flatnonzero(fold == own)) for own in folds]
        train(network, patients, splits, self._schedule(len(fold)), random, on_check)

    @one_thread()
    def _apply(self, X: Any, function: Callable[[torch.Tensor], np.ndarray]) -> np.ndarray:
        """`function` of the members' inputs, a chunk of patients at a time."""
        frame = as_frame(X, self.features_.names)
        parts = []
        for rows in self.features_.chunks(max(len(frame), 1)):
            x = torch.as_tensor(self.features_.transform(part_of(frame, rows)), device=self.device)
            parts.append(function(x.expand(self.members, -1, -1)))
        return np.concatenate(parts)


def _check_enough(frame: pd.DataFrame, outcome: Outcome, groups: Any) -> None:
    if len(frame) != len(outcome):
        raise InputError(f"X has {len(frame)} rows but y has {len(outcome)}.")
    if groups is not None and len(groups) != len(outcome):
        raise InputError(f"groups has {len(groups)} rows but y has {len(outcome)}.")
    if frame.shape[1] == 0:
        raise InputError("X has no columns. Give at least one predictor.")
    if outcome.events < FEWEST_EVENTS or len(outcome) < FEWEST_PATIENTS:
        raise InputError(
            f"{outcome.events} events in {len(outcome)} patients are too few to learn from: "
            f"at least {FEWEST_EVENTS} events and {FEWEST_PATIENTS} patients are needed."
        )
    if outcome.time.max() == 0:
        raise InputError("'time' is 0 for every patient. Give each one's follow-up time.")

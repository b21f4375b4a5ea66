"""Means and concordances at a horizon, weighted for censoring, with each patient's influence."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from consurv.estimate import Estimate, standard_error
from consurv.evaluation.censoring import Censoring, fit_censoring
from consurv.evaluation.concordance import NO_PAIRS, Pairs, concordance_estimate, count_pairs
from consurv.evaluation.predictions import Predictions
from consurv.outcome import Outcome, Status


@dataclass(frozen=True, eq=False)
class AtHorizon:
    """Risks and outcomes as seen at the horizon. Patients censored before it have no weight."""

    predictions: Predictions
    risk: np.ndarray
    status: Status
    outcome: Outcome  # with later events as censorings
    censoring: Censoring
    known_at: np.ndarray
    weight: np.ndarray

    @staticmethod
    def of(predictions: Predictions, horizon: float) -> AtHorizon:
        whole = predictions.outcome
        status, censoring = whole.status_at(horizon), fit_censoring(whole)
        outcome = Outcome(whole.time, whole.cause * ~status.event_free, whole.causes)
        known_at = np.minimum(whole.time, horizon)
        weight = censoring.weight(known_at) * (status.event_free | ~whole.censored)
        risk = predictions.risk(horizon)
        return AtHorizon(predictions, risk, status, outcome, censoring, known_at, weight)

    def error(self, influence: np.ndarray) -> float:
        return standard_error(influence, self.predictions.group)

    def mean(self, values: ArrayLike) -> tuple[float, np.ndarray]:
        """A mean over the whole cohort, and each patient's influence on it."""
        size = max(len(self.outcome), 1)
        terms = self.weight * values / size
        mean = float(terms.sum())
        return mean, terms - mean / size + self._through_weights(terms)

    def harrell_c(self) -> Estimate:
        return self._concordance([(count_pairs(self.outcome, self.risk, self._fold), 0, 0)])

    def uno_c(self) -> Estimate:
        """A pair is weighted by the chance that both were still followed (Wolbers et al., 2014)."""
        outlasting = count_pairs(
            self.outcome.cause_specific(), self.risk, self._fold, self.weight**2
        )
        parts = [(outlasting, 2, 0)]
        if (competing := self.status.competing).any():
            # With time running backwards, those with an earlier competing event outlast a case.
            backwards = -2 * np.unique(self.outcome.time, return_inverse=True)[1] - competing
            parts.append((self._against(backwards, competing), 1, 1))
        return self._concordance(parts)

    def auc(self) -> Estimate:
        """A concordance in which all cases come at once, and before everyone else."""
        return self._concordance([(self._against(1 - self.status.event, ~self.status.event), 1, 1)])

    @property
    def _fold(self) -> np.ndarray | None:
        return self.predictions.fold

    def _against(self, order: np.ndarray, controls: np.ndarray) -> Pairs:
        """Cases against the controls who come later in `order`, with the weights of both."""
        lined_up = Outcome(order, self.status.event.astype(np.int8))
        return count_pairs(lined_up, self.risk, self._fold, self.weight, self.weight * controls)

    def _concordance(self, parts: list[tuple[Pairs, int, int]]) -> Estimate:
        """Each part comes with the powers of the case's and the control's weight in its pairs."""
        total = sum(pairs.total for pairs, _, _ in parts)
        if total == 0:
            return Estimate(reason=NO_PAIRS)
        value = float(sum(pairs.first_agreeing.sum() for pairs, _, _ in parts)) / total
        influence = np.zeros(len(self.outcome))
        for pairs, case_power, control_power in parts:
            case = pairs.first_agreeing - value * pairs.first_total
            control = pairs.second_agreeing - value * pairs.second_total
            influence += case + control
            influence += self._through_weights(case_power * case + control_power * control)
        return concordance_estimate(value, self.error(influence / total), self._fold)

    def _through_weights(self, terms: np.ndarray) -> np.ndarray:
        return self.censoring.influence(self.predictions.outcome, self.known_at, terms)

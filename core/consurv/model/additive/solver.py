"""Newton steps for the additive part, in turn with the choice of its prior."""

import numpy as np
from scipy.linalg import lapack

from consurv.model.additive.design import Design
from consurv.model.additive.likelihood import Likelihood
from consurv.model.additive.prior import VARIANCES, Kind, choose_variances, default_mixtures

MOST_EXACT = 256
LEAST_EXACT_GAIN = 0.03
FASTEST_FALL = 4  # of a variance in one round: look-alike columns must not all drop out at once


class Regression:
    """One cause's fit. The regressors that matter most are solved together, exactly.

    The others move along one joint direction a step, so a step's cost is linear in their number.
    """

    def __init__(
        self, likelihood: Likelihood, design: Design, term: np.ndarray, kind: np.ndarray
    ) -> None:
        """`term` is each regressor's, rising from 0; `kind` is each term's."""
        self.likelihood, self.design, self.term, self.kind = likelihood, design, term, kind.copy()
        self.unlisted = np.zeros(len(Kind))
        self.coefficients = np.zeros(len(design))
        self.baseline, self.scores = likelihood.life_table, np.zeros(len(likelihood.event))
        self.slopes = likelihood.at(self.scores, self.baseline)
        default = default_mixtures(np.bincount(kind, minlength=len(Kind)))[0]
        self.variance = np.maximum(default @ np.minimum(VARIANCES, 0.1), 1e-8)[kind]
        self.shrinkage = np.zeros(len(kind))
        self.strength = np.zeros(len(design))  # each regressor's z², given the others
        self.trust = np.ones(len(design))  # the share of its evidence that counts
        self._differentiate()

    def run(self, rounds: int) -> None:
        for _ in range(rounds):
            exact, score, information = self.step()
            scores = self.gradient + self.information * self.coefficients
            informations = self.information.copy()
            scores[exact], informations[exact] = score, information
            # A quadratic overstates the case for a high risk in a few patients.
            temper = self.trust / np.maximum(1 + scores / informations * self.design.skew / 3, 0.8)
            self.strength = temper * scores**2 / informations
            variance, self.shrinkage = choose_variances(
                scores, informations, temper, self.term, self.kind, self.unlisted
            )
            self.variance = np.maximum(variance, self.variance / FASTEST_FALL)

    def prepend(self, regressors: np.ndarray, kind: np.ndarray, variance: np.ndarray) -> None:
        """Take in more terms, of one regressor each. One that rests on a few surprising patients is
        trusted less, since the fit will soon hide how few they are."""
        squares, slopes = np.square(regressors), self.slopes
        expected, observed = squares @ slopes.weight + 1e-9, squares @ slopes.residual**2
        self.trust = np.r_[np.minimum(2 * expected / (expected + observed), 1), self.trust]
        self.design = Design(np.vstack([regressors, self.design.dense]), self.design.levels)
        self.term = np.r_[np.arange(len(kind)), self.term + len(kind)]
        self.kind, self.variance = np.r_[kind, self.kind], np.r_[variance, self.variance]
        self.coefficients, self.shrinkage, self.strength = (
            np.r_[np.zeros(len(kind)), known]
            for known in (self.coefficients, self.shrinkage, self.strength)
        )
        self._differentiate()

    def step(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns the exactly solved regressors, with their score and information given others."""
        slopes, precision = self.slopes, 1 / self.variance[self.term]
        gain = self.information / precision
        exact = np.argsort(-gain)[:MOST_EXACT]
        exact = np.sort(exact[gain[exact] > LEAST_EXACT_GAIN])
        gradient = self.gradient - precision * self.coefficients
        step = gradient / (self.information + precision)
        step[exact] = 0
        part = (np.arange(len(step)) >= len(self.design.dense)).astype(int)

        x = np.vstack([self.design.rows(exact), self.design.scores(step)])
        rooted, with_bins = x * np.sqrt(slopes.weight), (x @ slopes.cell_weight).astype(float)
        through_bins = with_bins / slopes.bin_weight
        prior = np.r_[precision[exact], np.bincount(part, precision * step**2, 2) + 1e-12]
        covariance = _invert(rooted @ rooted.T - through_bins @ with_bins.T, prior)
        pull = np.r_[gradient[exact], np.bincount(part, gradient * step, 2)]
        move = covariance @ (pull - through_bins @ slopes.bin_residual)
        step *= move[-2:][part]
        step[exact] = move[:-2]
        spread = covariance.diagonal()[:-2]
        score = (self.coefficients + step)[exact] / spread
        baseline_step = slopes.bin_residual / slopes.bin_weight - move @ through_bins
        self._move(step, baseline_step, move.astype("float32") @ x, precision)
        return exact, score, np.maximum(1 / spread - prior[:-2], 1e-3 * self.information[exact])

    def _move(
        self, step: np.ndarray, baseline: np.ndarray, scores: np.ndarray, precision: np.ndarray
    ) -> None:
        """As far along the step as improves the fit."""
        before = self.slopes.value - precision @ self.coefficients**2 / 2
        for share in 0.5 ** np.arange(12):
            point = self.scores + share * scores, self.baseline + share * baseline
            slopes, coefficients = self.likelihood.at(*point), self.coefficients + share * step
            if slopes.value - precision @ coefficients**2 / 2 > before - 1e-6 * abs(before):
                (self.scores, self.baseline), self.coefficients = point, coefficients
                self.slopes = slopes
                return self._differentiate()

    def _differentiate(self) -> None:
        self.gradient = self.design.times(self.slopes.residual)
        self.information = self.design.information(self.slopes.weight)


def _invert(curvature: np.ndarray, prior: np.ndarray) -> np.ndarray:
    # Sums in single precision can leave the curvature of twin columns slightly negative.
    for jitter in 10.0 ** np.arange(-6, 3):
        matrix = curvature + np.diag(prior + jitter * np.abs(curvature.diagonal()))
        factor, failed = lapack.dpotrf(matrix, lower=True)
        if not failed:
            break
    lower = lapack.dpotri(factor, lower=True)[0]
    return lower + np.tril(lower, -1).T

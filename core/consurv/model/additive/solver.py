"""Newton steps for the additive part, in turn with the choice of its prior."""

import numpy as np
from scipy.linalg import lapack

from consurv.model.additive.design import Block, Design
from consurv.model.additive.likelihood import Likelihood
from consurv.model.additive.prior import VARIANCES, Kind, choose_variances, default_mixtures

MOST_EXACT = 256
LEAST_EXACT_GAIN = 0.03
FASTEST_FALL = 4  # of a variance in one round: look-alike columns must not all drop out at once


class Regression:
    """One cause's fit. The regressors that matter most are solved together, exactly.

    The others move along one joint direction a block, so a step's cost is linear in their number.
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
        default = default_mixtures(np.bincount(kind, minlength=len(Kind)))[0][0]
        self.variance = np.maximum(default @ np.minimum(VARIANCES, 0.1), 1e-8)[kind]
        self.shrinkage = np.zeros(len(kind))
        self.strength = np.zeros(len(design))  # each regressor's z², given the others
        self.trust = np.ones(len(design))  # the share of its evidence that counts
        self._differentiate()

    def run(self, rounds: int) -> None:
        for _ in range(rounds):
            exact, score, information = self.step()
            # The others' uncertainty blurs each patient's score, which leaves less to learn from.
            weight, precision = self.slopes.weight, 1 / self.variance[self.term]
            blur = (self.information / (self.information + precision)).sum() / weight.sum()
            left = max(np.average(1 / (1 + blur * weight), weights=weight), 0.5)
            informations = np.where(self.design.is_sparse, 1, left) * self.information
            scores = self.gradient + informations * self.coefficients
            scores[exact], informations[exact] = score, information
            # A quadratic overstates the case for a high risk in a few patients.
            temper = self.trust / np.maximum(1 + scores / informations * self.design.skew / 3, 0.8)
            self.strength = temper * scores**2 / informations
            variance, self.shrinkage = choose_variances(
                scores, informations, temper, self.term, self.kind, self.unlisted
            )
            self.variance = np.maximum(variance, self.variance / FASTEST_FALL)

    def append(self, regressors: np.ndarray, kind: np.ndarray, variance: np.ndarray) -> None:
        """Take in more terms, of one regressor each."""
        block, slopes = Block.of(regressors), self.slopes
        # One that rests on a few surprising patients is trusted less, since the fit will hide that.
        expected, observed = (
            block.squares @ slopes.weight + 1e-9,
            block.squares @ slopes.residual**2,
        )
        self.trust = np.r_[self.trust, np.minimum(2 * expected / (expected + observed), 1)]
        self.design = Design(*self.design.blocks, block)
        self.term = np.r_[self.term, len(self.kind) + np.arange(len(kind))]
        self.kind, self.variance = np.r_[self.kind, kind], np.r_[self.variance, variance]
        self.coefficients = np.r_[self.coefficients, np.zeros(len(kind))]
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
        part, blocks = self.design.block, len(self.design.blocks)

        x = np.vstack([*self.design.rows(exact), self.design.scores(step)])
        rooted, with_bins = x * np.sqrt(slopes.weight), (x @ slopes.cell_weight).astype(float)
        through_bins = with_bins / slopes.bin_weight
        prior = np.r_[precision[exact], np.bincount(part, precision * step**2, blocks) + 1e-12]
        covariance = _invert(rooted @ rooted.T - through_bins @ with_bins.T, prior)
        pull = np.r_[gradient[exact], np.bincount(part, gradient * step, blocks)]
        move = covariance @ (pull - through_bins @ slopes.bin_residual)
        step *= move[-blocks:][part]
        step[exact] = move[:-blocks]
        spread = covariance.diagonal()[:-blocks]
        score = (self.coefficients + step)[exact] / spread
        baseline_step = slopes.bin_residual / slopes.bin_weight - move @ through_bins
        self._move(step, baseline_step, move.astype("float32") @ x, precision)
        return (
            exact,
            score,
            np.maximum(1 / spread - prior[:-blocks], 1e-3 * self.information[exact]),
        )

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

"""Concordance in O(n log n), with ties as in R's `survival::concordance`.

A pair counts when one patient has the event while the other is still followed: a later time,
or a censoring at the same time. Two events at one time do not count. Equal risks count a half.
A patient with a competing event never has the event, and so outlasts everyone who does.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from consurv.estimate import Estimate, proportion
from consurv.outcome import Outcome

NO_PAIRS = "no two patients can be compared: none had the event while another was followed"


@dataclass(frozen=True, eq=False)
class Pairs:
    """Each patient's weighted pairs, as the one with the event and as the one who outlasts it."""

    first_agreeing: np.ndarray
    first_total: np.ndarray
    second_agreeing: np.ndarray
    second_total: np.ndarray

    @property
    def total(self) -> float:
        return float(self.first_total.sum())

    @property
    def concordance(self) -> float:
        return float(self.first_agreeing.sum()) / self.total

    def influence(self) -> tuple[np.ndarray, np.ndarray]:
        """How far each patient moves the concordance, in each of the two roles."""
        return (
            (self.first_agreeing - self.concordance * self.first_total) / self.total,
            (self.second_agreeing - self.concordance * self.second_total) / self.total,
        )


def harrell_c(outcome: Outcome, risk: ArrayLike, fold: ArrayLike | None = None) -> float:
    """Harrell's C, over pairs within a fold. Higher risk is worse. NaN if no pair counts."""
    _, ranks, is_event, _, tie_end, _, fold_end = _line_up(outcome, risk, fold)
    start, stop = tie_end[is_event], fold_end[is_event]
    total = (stop - start).sum()
    if total == 0:
        return float("nan")
    return float(_count_lower(ranks, ranks[is_event], start, stop).sum() / total)


def count_pairs(
    outcome: Outcome,
    risk: ArrayLike,
    fold: ArrayLike | None = None,
    weight: np.ndarray | None = None,
    second_weight: np.ndarray | None = None,
) -> Pairs:
    """The pairs behind a concordance.

    A pair has the `weight` of its patient with the event, times the `second_weight` of the other.
    """
    order, ranks, is_event, tie_start, tie_end, fold_start, fold_end = _line_up(outcome, risk, fold)
    weights = is_event * (1.0 if weight is None else weight[order])
    seconds = None if second_weight is None else second_weight[order]
    counts = np.zeros((4, len(order)))
    start, stop = tie_end[is_event], fold_end[is_event]
    lower = _count_lower(ranks, ranks[is_event], start, stop, seconds)
    counts[0, order[is_event]] = weights[is_event] * lower
    running = np.r_[0.0, np.cumsum(np.ones(len(order)) if seconds is None else seconds)]
    counts[1, order] = weights * (running[fold_end] - running[tie_end])
    running = np.r_[0.0, np.cumsum(weights)]
    earlier = running[tie_start] - running[fold_start]
    counts[2, order] = earlier - _count_lower(ranks, ranks, fold_start, tie_start, weights)
    counts[3, order] = earlier
    if second_weight is not None:
        counts[2:] *= second_weight
    return Pairs(*counts)


def concordance_estimate(value: float, error: float, fold: ArrayLike | None) -> Estimate:
    """With an interval that is wider near chance if the risks are cross-validated.

    With nothing to learn, a chance pattern in two folds counts twice, as each fold trains the
    other's model. That doubles the variance; it fades as the ranking gets clear of 0.5.
    """
    if error > 0 and fold is not None and np.any(np.asarray(fold) != np.asarray(fold)[0]):
        error *= float(np.interp((value - 0.5) / error, [3, 6], [np.sqrt(2), 1]))
    return proportion(value, error)


def _line_up(outcome: Outcome, risk: ArrayLike, fold: ArrayLike | None) -> tuple[np.ndarray, ...]:
    """Sort by fold, time and events first; find where each patient's tie and fold lie."""
    time, event = np.where(outcome.competing, np.inf, outcome.time), outcome.event
    folds = np.zeros(len(time), np.int8) if fold is None else np.asarray(fold)
    order = np.lexsort((~event, time, folds))
    time, event, folds = time[order], event[order], folds[order]
    ranks = np.unique(np.asarray(risk)[order], return_inverse=True)[1].astype(np.int32)
    new_fold = folds[1:] != folds[:-1]
    new_tie = new_fold | (time[1:] != time[:-1]) | (event[1:] != event[:-1])
    return order, ranks, event, *_runs(new_tie, len(time)), *_runs(new_fold, len(time))


def _runs(changes: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    edges = np.concatenate(([0], np.flatnonzero(changes) + 1, [size]))
    lengths = np.diff(edges)
    return np.repeat(edges[:-1], lengths), np.repeat(edges[1:], lengths)


def _count_lower(
    ranks: np.ndarray,
    query: np.ndarray,
    start: np.ndarray,
    stop: np.ndarray,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """For each query, the weight of `ranks[start:stop]` below it, plus half of those equal.

    A wavelet matrix: from the highest bit down, move the ranks with a 0 in that bit to the
    front, in order. Each range follows the ranks that share the query's bits so far.
    """
    size = len(ranks)
    lower = np.zeros(len(query))
    zeros_before, running = np.zeros(size + 1, np.intp), np.arange(size + 1.0)
    for bit in reversed(range(int(ranks.max(initial=0)).bit_length())):
        zero = ranks & (1 << bit) == 0
        np.cumsum(zero, out=zeros_before[1:])
        order = np.argsort(~zero, kind="stable")
        ranks = ranks[order]
        zero_start, zero_stop = zeros_before[start], zeros_before[stop]
        above = query & (1 << bit) != 0
        if weights is None:
            lower += above * (zero_stop - zero_start)
        else:
            weights = weights[order]
            np.cumsum(weights, out=running[1:])
            lower += above * (running[zero_stop] - running[zero_start])
        start = np.where(above, zeros_before[-1] + start - zero_start, zero_start)
        stop = np.where(above, zeros_before[-1] + stop - zero_stop, zero_stop)
    if weights is not None:
        np.cumsum(weights, out=running[1:])
    return lower + (running[stop] - running[start]) / 2

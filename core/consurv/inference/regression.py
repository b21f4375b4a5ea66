"""One unpenalised Cox regression: its ratios, and why any of them cannot be estimated."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.evaluation.small_cox import fit_small_cox
from consurv.inference.terms import Terms
from consurv.outcome import Outcome

NO_EVENTS = "nobody at this level had the event"
NO_REFERENCE_EVENTS = "nobody at the reference level had the event; choose another"
CONSTANT = "it does not vary among the patients without blanks"
DETERMINED = "it follows from the other predictors"
SEPARATES = "it separates those with the event from the rest perfectly"


@dataclass(frozen=True, eq=False)
class Regression:
    """Arrays have an entry for each term. One with a `reason` has no ratio."""

    outcome: Outcome  # of the patients who were fitted
    x: np.ndarray  # (patients, terms)
    coefficients: np.ndarray
    errors: np.ndarray  # robust, where patients belong together
    reasons: list[str | None]


def regress(
    outcome: Outcome, predictors: list[Terms], group: np.ndarray | None, by_lifelines: bool
) -> Regression:
    """On the patients with no blank. `outcome` has one cause.

    Our own fit finds what cannot be estimated, and gives lifelines its start.
    """
    x = np.hstack([terms.x for terms in predictors])
    rows, reasons = _estimable(outcome, predictors)
    outcome, x, group = outcome.take(rows), x[rows], None if group is None else group[rows]
    # Levels that lack only their reference are still adjusted for.
    unanchored = [reason == NO_REFERENCE_EVENTS for reason in reasons]
    reasons = [None if reason == NO_REFERENCE_EVENTS else reason for reason in reasons]
    _mark_redundant(x, reasons)
    coefficients, errors = np.full((2, len(reasons)), np.nan)
    while kept := [index for index, reason in enumerate(reasons) if reason is None]:
        if found := _fit(outcome, x[:, kept], group, by_lifelines):
            coefficients[kept], errors[kept] = found
            break
        # With no maximum, blame the first term whose joining the earlier ones loses it.
        fitting = (_fit(outcome, x[:, kept[: n + 1]], None, False) for n in range(len(kept)))
        reasons[kept[next((n for n, fit in enumerate(fitting) if not fit), -1)]] = SEPARATES
    reasons = [NO_REFERENCE_EVENTS if no else r for no, r in zip(unanchored, reasons, strict=True)]
    return Regression(outcome, x, coefficients, errors, reasons)


def _estimable(outcome: Outcome, predictors: list[Terms]) -> tuple[np.ndarray, list[str | None]]:
    """A level without events has a ratio of 0, and its patients tell nothing of the other terms."""
    rows = np.all([terms.known for terms in predictors], axis=0)
    complete, event = rows.copy(), outcome.event & rows
    reasons: list[str | None] = []
    if not event.any():
        count = sum(terms.x.shape[1] for terms in predictors)
        return rows, ["no patient without blanks had the event"] * count
    for terms in predictors:
        x, two_valued = terms.x, np.unique(terms.x[complete, 0])
        if not terms.levels and len(two_valued) != 2:
            reasons.append(None)
            continue
        members = x == (1 if terms.levels else two_valued[1])
        own = [NO_EVENTS if m[complete].any() and not m[event].any() else None for m in members.T]
        rows &= ~members[:, [bool(reason) for reason in own]].any(axis=1)
        if members[event].any(axis=1).all() and not members[complete].any(axis=1).all():
            rows &= members.any(axis=1)
            own = [NO_REFERENCE_EVENTS] * len(own)
        reasons += own if terms.levels else [SEPARATES if own[0] else None]
    return rows, reasons


def _mark_redundant(x: np.ndarray, reasons: list[str | None]) -> None:
    """A term that the earlier ones determine is left out, as R leaves it out."""
    basis = np.empty((len(x), 0))
    for index, column in enumerate(x.T):
        if reasons[index]:
            continue
        centred = column - column.mean()
        rest = centred - basis @ (basis.T @ centred)
        if np.ptp(column) == 0:
            reasons[index] = CONSTANT
        elif np.linalg.norm(rest) < 1e-5 * np.linalg.norm(centred):
            reasons[index] = DETERMINED
        else:
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])


def _fit(
    outcome: Outcome, x: np.ndarray, group: np.ndarray | None, by_lifelines: bool
) -> tuple[np.ndarray, np.ndarray] | None:
    """Coefficients and their errors; None where the likelihood has no maximum."""
    spread = x.std(axis=0, ddof=1)
    standard = (x - x.mean(axis=0)) / spread
    if (own := fit_small_cox(outcome, standard, group=group, enlarged=False)) is None:
        return None
    coefficients, errors = own.coefficients, np.sqrt(np.diag(own.covariance)[1:])
    if by_lifelines:
        coefficients, plain = _by_lifelines(outcome, standard, coefficients)
        errors = plain if group is None else errors  # its robust errors ignore ties
    return coefficients / spread, errors / spread


def _by_lifelines(
    outcome: Outcome, x: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    from lifelines import CoxPHFitter  # slow to import

    frame = pd.DataFrame(x).assign(time=outcome.time, event=outcome.event)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it guesses at separation, which is ruled out already
        fit = CoxPHFitter().fit(frame, "time", "event", initial_point=start)
    return fit.params_.to_numpy(), fit.standard_errors_.to_numpy()

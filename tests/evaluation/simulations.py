"""Cohorts with a known truth, and the simulations behind the figures in docs/measures.md.

The tests run short versions. For the full ones: python -m tests.evaluation.simulations
"""

from collections import Counter

import numpy as np

from consurv.curves import Curves
from consurv.evaluation.comparison import compare
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.scores import score
from consurv.evaluation.small_cox import fit_small_cox
from consurv.evaluation.splits import split_column
from consurv.evaluation.subgroups import subgroup_curves
from consurv.outcome import Outcome

GRID = np.linspace(0, 3, 61)
HORIZON = 1.0


def outcomes(rng, log_hazard, follow_up=3.0):
    onset = rng.exponential(2 * np.exp(-log_hazard))
    lost = rng.uniform(0, follow_up, len(onset))
    return Outcome.of(np.minimum(onset, lost), onset <= lost)


def exponential_curves(log_hazard):
    """The true curves of `outcomes`, given the same log hazard."""
    return Curves.of_survival(
        GRID, np.exp(-np.outer(np.exp(log_hazard) / 2, GRID)).astype(np.float32)
    )


def competing_cohort(rng, patients, follow_up, error=0.0):
    """Two causes, and curves from the true rates or, with `error`, from too high and wide ones."""
    x, z = rng.normal(0, 0.8, (2, patients))
    rates = np.exp([x, z - 0.3 * x]) / 2
    onsets = np.vstack([rng.uniform(0, follow_up, patients), rng.exponential(1 / rates)])
    rates[0] *= np.exp(error * (1 + 0.8 * x))
    total = rates.sum(axis=0)
    incidence = (rates / total).T[:, :, None] * -np.expm1(-np.outer(total, GRID))[:, None]
    outcome = Outcome.of(onsets.min(axis=0), onsets.argmin(axis=0))
    return outcome, Curves(GRID, incidence.astype(np.float32))


def predicted(outcome, curves, fold=None):
    return {name: Predictions(outcome, own, fold) for name, own in curves.items()}


def external_estimates(rng, patients, follow_up, kind):
    """Every measure with an interval, for a fixed model whose risks are somewhat too high."""
    group = None
    if kind == "competing":
        outcome, curves = competing_cohort(rng, patients, follow_up, error=0.25)
    else:
        x, unseen = rng.normal(0, 0.8, patients), 0
        if kind == "families":  # of four, who share a predictor and something unmeasured
            group = np.arange(patients) // 4
            x, unseen = x[group], rng.normal(0, 0.8, patients)[group]
        outcome, curves = outcomes(rng, x + unseen, follow_up), exponential_curves(0.25 + 1.2 * x)
    predictions = Predictions(outcome, curves, None, group)
    estimates = score(predictions, HORIZON).measures
    estimates |= compare({"model": predictions}, HORIZON).methods[0].measures
    del estimates["d_calibration_p"]
    if kind == "plain":
        split = split_column(np.zeros(patients))
        everyone = subgroup_curves(outcome, split, {"model": curves}, HORIZON).groups[0]
        estimates["subgroup_distance"] = everyone.distance["model"]
    return estimates


def external_coverage(patients, follow_up, repeats, truth_patients, kind="plain"):
    """How often each interval holds the measure's value in a far larger cohort."""
    rng = np.random.default_rng(0)
    truth = external_estimates(rng, truth_patients, follow_up, kind)
    covered = Counter()
    for _ in range(repeats):
        for key, found in external_estimates(rng, patients, follow_up, kind).items():
            covered[key] += found.low is not None and found.low <= truth[key].value <= found.high
    return {key: count / repeats for key, count in covered.items()}


def held_out_cox(outcome, fold, x):
    """Cox refitted in each fold, with Breslow's baseline."""
    survival = np.empty((len(outcome), len(GRID)), np.float32)
    for held_out in (fold == k for k in np.unique(fold)):
        seen = outcome.take(~held_out)
        t, e = seen.time, seen.event
        hazard = np.exp(x @ fit_small_cox(seen, x[~held_out]).coefficients)
        jumps = 1 / ((t >= t[e, None]) @ hazard[~held_out])
        survival[held_out] = np.exp(-np.outer(hazard[held_out], (t[e] <= GRID[:, None]) @ jumps))
    return Curves.of_survival(GRID, survival)


def equal_methods(rng, patients, shared, own, references):
    """Refitted models that are equally good by symmetry.

    Each sees one common predictor (log hazard ratio `shared`), one of its own (`own`) and two
    columns of noise of its own.
    """
    names = ["ConSurv", "CoxPH", "Spline Cox"][: 1 + references]
    common, private = rng.normal(size=patients), rng.normal(size=(len(names), patients, 3))
    outcome = outcomes(rng, shared * common + own * private[:, :, 0].sum(axis=0))
    fold = np.empty(patients, int)
    fold[np.lexsort((outcome.time, outcome.event))] = np.arange(patients) % 5
    curves = {
        name: held_out_cox(outcome, fold, np.column_stack([common, x]))
        for name, x in zip(names, private, strict=True)
    }
    return compare(predicted(outcome, curves, fold), 2.0)


def refitted_rates(patients, shared, own, references, repeats):
    """For C and for IBS: how often the paired interval leaves out 0, and how often one method's
    interval holds that method's mean over all the cohorts."""
    rng = np.random.default_rng(0)
    results = [equal_methods(rng, patients, shared, own, references) for _ in range(repeats)]
    clear = [[v.difference.low * v.difference.high > 0 for v in r.verdicts] for r in results]
    estimates = [(r.methods[0].c_index, r.methods[0].ibs) for r in results]
    value, low, high = np.array([[(e.value, e.low, e.high) for e in pair] for pair in estimates]).T
    mean = value.mean(axis=1, keepdims=True)
    return {
        "called different": np.mean(clear, axis=0).tolist(),
        "covered": ((low <= mean) & (mean <= high)).mean(axis=1).tolist(),
    }


if __name__ == "__main__":
    for patients, follow_up, kind in (
        (200, 3.0, "plain"),
        (1000, 3.0, "plain"),
        (1000, 1.3, "plain"),
        (1000, 1.3, "competing"),
        (1000, 3.0, "families"),
    ):
        print(
            patients, follow_up, kind, external_coverage(patients, follow_up, 1000, 400_000, kind)
        )
    for patients in (200, 1000):
        for shared, own in ((0, 0), (0.2, 0), (0.7, 0), (0.5, 0.4)):
            for references in (1, 2):
                rates = refitted_rates(patients, shared, own, references, 500)
                print(patients, shared, own, references, rates)

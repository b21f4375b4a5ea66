"""A result that is too good to be true, and the columns that it rests on."""

import numpy as np
import pandas as pd

from consurv.evaluation.comparison import Comparison
from consurv.evaluation.concordance import harrell_c
from consurv.notices import Notice
from consurv.study.cross_validation import CrossValidation
from consurv.study.model import MethodResult, Model
from consurv.words import listed, quoted

# Good clinical models reach 0.7 to 0.85. In a small cohort chance alone can pass the first limit.
TOO_GOOD, SURELY_ABOVE = 0.9, 0.85
MOST_PATIENTS = 1000
MOST_SHUFFLED = 60
MOST_NAMED = 5


def too_good(
    folds: CrossValidation, methods: dict[str, MethodResult], comparison: Comparison
) -> tuple[Notice, ...]:
    best = max(comparison.methods, key=lambda scores: scores.c_index.value or 0)
    value, low = best.c_index.value or 0, best.c_index.low
    if value < TOO_GOOD or (low or value) < SURELY_ABOVE:
        return ()
    names = listed(map(quoted, _relied_on(methods[best.name].model, folds)))
    text = (
        f"This result may be too good to be true: {best.name} reaches a C-index of {value:.2f}, "
        f"where good clinical models reach 0.7 to 0.85. It rests on {names}. Check that these "
        "were known when follow-up began and were not worked out from the outcome. If not, leave "
        "them out and train again."
    )
    return (Notice("too good", text),)


def _relied_on(model: Model, folds: CrossValidation) -> list[str]:
    """The columns whose shuffling costs the held-out ranking most."""
    random = np.random.default_rng(0)
    rows = random.permutation(len(folds.cohort))[:MOST_PATIENTS]
    sample, fold = folds.cohort.take(rows), folds.fold[rows]
    frame, times = sample.predictors, np.linspace(0, model.horizon, 9)

    def ranking(values: pd.DataFrame) -> np.ndarray:
        return model.curves(values, times, fold).time_lost(model.horizon)

    intact, falls = ranking(frame), {}
    before = harrell_c(sample.outcome, intact, fold)
    for name in _candidates(frame, intact):
        shuffled = frame.assign(**{name: frame[name].array.take(random.permutation(len(frame)))})
        falls[name] = before - harrell_c(sample.outcome, ranking(shuffled), fold)
    largest = pd.Series(falls).nlargest(MOST_NAMED)
    return list(largest.index[largest >= abs(largest.iloc[0]) / 4])


def _candidates(frame: pd.DataFrame, risk: np.ndarray) -> pd.Index:
    """Among very many columns, those that follow the risk most closely."""
    if frame.shape[1] <= MOST_SHUFFLED:
        return frame.columns
    ranks, numbers = pd.Series(risk).rank(), frame.select_dtypes("number")
    with np.errstate(all="ignore"):
        shares = numbers.fillna(numbers.mean()).corrwith(ranks) ** 2
    for name in frame.columns.difference(numbers.columns):
        shares[name] = ranks.groupby(frame[name].cat.codes).transform("mean").var() / ranks.var()
    return shares.nlargest(MOST_SHUFFLED).index

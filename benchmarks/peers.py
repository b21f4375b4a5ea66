"""The peers and our methods behind one call: (train, test columns, times, seed) -> curves."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.cohorts import Data
from consurv.curves import Curves
from consurv.model.base import SurvivalEstimator

type Method = Callable[[Data, pd.DataFrame, np.ndarray, int], Curves]


def ours(kind: type[SurvivalEstimator], **settings: Any) -> Method:
    def run(train: Data, X: pd.DataFrame, times: np.ndarray, seed: int) -> Curves:
        model = kind(random_state=seed, **settings).fit(train.X, train.outcome)
        return Curves(times, model.incidence(X, times))

    return run


def cox(train: Data, X: pd.DataFrame, times: np.ndarray, seed: int) -> Curves:
    from sksurv.linear_model import CoxPHSurvivalAnalysis

    x, new = _numbers(train.X, X)
    if x.shape[1] > len(x):
        # A ridge fit lies in the span of the patients, so this is the same model, far sooner.
        span = np.linalg.svd(x, full_matrices=False)[2].T
        x, new = x @ span, new @ span
    return _scikit_survival(CoxPHSurvivalAnalysis(alpha=1.0).fit(x, train.y), new, times)


def forest(train: Data, X: pd.DataFrame, times: np.ndarray, seed: int) -> Curves:
    from sksurv.ensemble import RandomSurvivalForest

    x, new = _numbers(train.X, X)
    model = RandomSurvivalForest(100, min_samples_leaf=15, n_jobs=-1, random_state=seed)
    return _scikit_survival(model.fit(x, train.y), new, times)


def deepsurv(train: Data, X: pd.DataFrame, times: np.ndarray, seed: int) -> Curves:
    import torch
    import torchtuples as tt
    from pycox.models import CoxPH

    torch.manual_seed(seed)
    x, new = (part.astype("float32") for part in _numbers(train.X, X))
    y = (train.outcome.time.astype("float32"), train.outcome.event.astype("float32"))
    fit, check = (
        (x[rows], (y[0][rows], y[1][rows]))
        for rows in train_test_split(np.arange(len(x)), test_size=0.2, random_state=seed)
    )
    network = tt.practical.MLPVanilla(x.shape[1], [32, 32], 1, dropout=0.1, output_bias=False)
    model = CoxPH(network, tt.optim.Adam(0.01), device="cpu")
    stop = [tt.callbacks.EarlyStopping()]
    # Batch normalisation cannot take a last batch of one patient.
    size = 256 + (len(fit[0]) % 256 == 1)
    model.fit(*fit, size, 512, stop, verbose=False, val_data=check)
    model.compute_baseline_hazards()
    curves = model.predict_surv_df(new)
    return _steps(curves.index.to_numpy(), curves.to_numpy().T, times)


def survival_boost(train: Data, X: pd.DataFrame, times: np.ndarray, seed: int) -> Curves:
    from hazardous import SurvivalBoost

    x, new = _numbers(train.X, X)
    y = pd.DataFrame({"event": train.outcome.cause.astype(int), "duration": train.outcome.time})
    model = SurvivalBoost(show_progressbar=False, random_state=seed).fit(x, y)
    return Curves(times, model.predict_cumulative_incidence(new, times)[:, 1:])


PEERS: dict[str, Method] = {"Plain Cox": cox, "Forest": forest, "DeepSurv": deepsurv}


def _numbers(train: pd.DataFrame, test: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """What a careful user of the peers would do: fill, one-hot and standardise."""
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer(
        (SimpleImputer(strategy="median"), make_column_selector(dtype_include="number")),
        (encoder, make_column_selector(dtype_exclude="number")),
    )
    pipeline = make_pipeline(columns, StandardScaler())
    return pipeline.fit_transform(train), pipeline.transform(test)


def _scikit_survival(model: Any, x: np.ndarray, times: np.ndarray) -> Curves:
    return _steps(model.unique_times_, model.predict_survival_function(x, return_array=True), times)


def _steps(jumps: np.ndarray, survival: np.ndarray, times: np.ndarray) -> Curves:
    passed = np.searchsorted(jumps, times, side="right")
    return Curves.of_survival(times, np.where(passed > 0, survival[:, passed - 1], 1.0))

"""What a patient is compared with: a sample of the cohort, and its leading columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.explain.coding import Coding
from consurv.methods import MAIN
from consurv.study.records import Study

MOST_SAMPLED = 3000
FEWEST_SAMPLED = 200
MOST_SAMPLED_CELLS = 10_000_000
# With more columns than this, only the leading ones are followed through the model one by one.
MOST_COLUMNS = 100
LEADING_COLUMNS = 30


@dataclass(frozen=True, eq=False)
class Reference:
    method: str  # whose risks these are, and whose model is explained
    rows: np.ndarray  # of the cohort: all, or a sample spread evenly over the held-out risks
    frame: pd.DataFrame  # their predictors
    values: np.ndarray  # the same, as `Coding.of(frame)` has them
    risk: np.ndarray  # their held-out risks at the horizon
    leading: np.ndarray  # positions of the columns that are looked at one by one
    # Only where some columns are not leading: a linear summary of the risks, on the coded values.
    centre: np.ndarray | None = None
    slopes: np.ndarray | None = None


def reference_of(study: Study, method: str = MAIN) -> Reference:
    predictors, risk = study.cohort.predictors, study.held_out_risk(method=method)
    patients, columns = predictors.shape
    size = min(patients, MOST_SAMPLED, max(MOST_SAMPLED_CELLS // columns, FEWEST_SAMPLED))
    middles = ((np.arange(size) + 0.5) * patients / size).astype(int)
    rows = np.sort(np.argsort(risk, kind="stable")[middles])
    frame = predictors.iloc[rows]
    coding = Coding.of(frame)
    values = coding.matrix(frame)
    if columns <= MOST_COLUMNS:
        return Reference(method, rows, frame, values, risk[rows], np.arange(columns))

    known = np.maximum((~np.isnan(values)).sum(axis=0), 1)
    centre = np.nansum(values, axis=0) / known
    scaled = np.nan_to_num(values - centre)
    spread = np.maximum(scaled.std(axis=0), 1e-12)
    scaled /= spread
    weights = _ridge(scaled, risk[rows] - risk[rows].mean())
    # A level's position is no quantity, so categories go first whatever their slope.
    order = np.lexsort((-np.abs(weights), ~coding.names.isin(list(coding.levels)[:10])))
    leading = np.sort(order[:LEADING_COLUMNS])
    return Reference(method, rows, frame, values, risk[rows], leading, centre, weights / spread)


def representatives(reference: Reference, count: int) -> np.ndarray:
    """Positions of a few patients who together resemble the sample, column by column and in risk.

    Each is chosen to make up for what those before lack (herding), which comes far closer to the
    cohort than a random draw of as many.
    """
    if len(reference.rows) <= count:
        return np.arange(len(reference.rows))
    coding, values, risk = Coding.of(reference.frame), reference.values, reference.risk
    blocks = [coding.indicators(j, values[:, j], values[:, j]) for j in reference.leading]
    # Columns that move the risk are the ones to get right.
    pulls = np.array([np.linalg.norm((risk - risk.mean()) @ block) for block in blocks])
    weights = 0.2 + pulls / max(pulls.max(), 1e-12)
    above = risk[:, None] > np.quantile(risk, np.arange(1, 8) / 8)
    blank = np.isnan(values[:, reference.leading]) * weights
    features = np.hstack([*map(np.multiply, blocks, weights, strict=False), above, blank])
    features -= features.mean(axis=0)

    cost, chosen = (features**2).sum(axis=1), []
    for _ in range(count):
        chosen.append(int(cost.argmin()))
        cost += 2 * features @ features[chosen[-1]]
        cost[chosen[-1]] = np.inf
    return np.array(chosen)


def _ridge(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    patients, columns = x.shape
    penalty = 0.1 * max(patients, columns)
    if columns <= patients:
        return np.linalg.solve(x.T @ x + penalty * np.eye(columns), x.T @ y)
    return x.T @ np.linalg.solve(x @ x.T + penalty * np.eye(patients), y)

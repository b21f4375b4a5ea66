"""Patients who are unlike any in the cohort, though each value alone may be ordinary."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from consurv.explain.coding import Coding
from consurv.explain.reference import Reference

SHARE_ORDINARY = 0.999
NEIGHBOURS = 3
SHRINKAGE = 0.05  # of the covariance, so that a rare level alone makes nobody unusual
MOST_LEVELS = 10
BLOCK_ROWS = 1024

UNUSUAL = "this combination of values is unlike any patient's in the study"
SPARSE = "more values are unknown than for almost any patient in the study"


@dataclass(frozen=True, eq=False)
class Ordinary:
    """The cohort in coordinates that discount what its columns have in common (Mahalanobis)."""

    reference: Reference
    whitening: np.ndarray
    points: np.ndarray
    limit: float  # the squared distance within which nearly everyone has `NEIGHBOURS` others


def ordinary_patients(reference: Reference) -> Ordinary:
    features = features_of(reference, reference.frame)
    variances, axes = np.linalg.eigh(features.T @ features / len(features))
    whitening = (axes / np.sqrt(np.maximum(variances, 0) + SHRINKAGE)).astype(np.float32)
    points = features @ whitening
    own = _distance(points, points, NEIGHBOURS + 1)  # the nearest is the patient themself
    limit = np.quantile(own, SHARE_ORDINARY, method="higher")
    return Ordinary(reference, whitening, points, float(limit) + 1e-3)


def is_unusual(ordinary: Ordinary, frame: pd.DataFrame) -> np.ndarray:
    """Who is further from their nearest patients than 999 in 1,000 of the cohort are."""
    points = features_of(ordinary.reference, frame) @ ordinary.whitening
    # Most rows have close company among the first few hundred, and need no longer search.
    far = _distance(ordinary.points[::10], points, NEIGHBOURS) > ordinary.limit
    far |= len(ordinary.points[::10]) < NEIGHBOURS
    far[far] = _distance(ordinary.points, points[far], NEIGHBOURS) > ordinary.limit
    return far


def is_sparse(reference: Reference, frame: pd.DataFrame) -> np.ndarray:
    """Who lacks over a quarter of their values, and more than 99 in 100 of the cohort do."""
    usual = np.quantile(np.isnan(reference.values).mean(axis=1), 0.99)
    blank = frame.isna().to_numpy().mean(axis=1)
    return (blank > max(usual, 0.25)) & (blank < 1)  # a wholly blank row has its own flag


def cautions(ordinary: Ordinary, frame: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each reason for caution in words, with the rows that it holds for."""
    return {UNUSUAL: is_unusual(ordinary, frame), SPARSE: is_sparse(ordinary.reference, frame)}


def features_of(reference: Reference, frame: pd.DataFrame) -> np.ndarray:
    """A number as the normal score of its rank, a category as its levels; a blank is average."""
    coding = Coding.of(reference.frame.iloc[:, reference.leading], frame)
    blocks = []
    for column, values in enumerate(coding.matrix(frame).T):
        cohort = reference.values[:, reference.leading[column]]
        if coding.names[column] in coding.levels:
            blocks.append(2**0.5 * coding.indicators(column, values, cohort)[:, :MOST_LEVELS])
            continue
        distinct, counts = np.unique(cohort[~np.isnan(cohort)], return_counts=True)
        if len(distinct):
            ranks = (counts.cumsum() - counts / 2) / counts.sum()
            blocks.append(np.nan_to_num(np.interp(values, distinct, ndtri(ranks)))[:, None])
    return np.hstack([np.zeros((len(frame), 1)), *blocks], dtype=np.float32)


def _distance(points: np.ndarray, queries: np.ndarray, rank: int) -> np.ndarray:
    """The squared distance from each query to its `rank`-th nearest point."""
    rank, sizes = min(rank, len(points)), (points**2).sum(axis=1)
    found = (queries**2).sum(axis=1)
    for first in range(0, len(queries), BLOCK_ROWS):
        rows = slice(first, first + BLOCK_ROWS)
        gaps = sizes - 2 * queries[rows] @ points.T
        found[rows] += np.partition(gaps, rank - 1, axis=1)[:, rank - 1]
    return found

"""Rotating the folds' embeddings into one frame. No outcome is used."""

import numpy as np

DIMENSIONS = 16
ROUNDS = 10


def principal_frame(embedding: np.ndarray) -> np.ndarray:
    """The affine map, for `project`, to leading principal components at unit mean square."""
    mean = embedding.mean(axis=0, dtype=float)
    centred = embedding - mean
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    variances, axes = variances[::-1][:DIMENSIONS], axes[:, ::-1][:, :DIMENSIONS]
    matrix = axes / np.sqrt(max(variances.mean(), 1e-12))
    return np.vstack([matrix, -mean @ matrix])


def project(embedding: np.ndarray, frame: np.ndarray) -> np.ndarray:
    return (embedding @ frame[:-1] + frame[-1]).astype(np.float32)


def align(embeddings: list[np.ndarray]) -> np.ndarray:
    """One frame a fold, from each fold's embedding of the same patients.

    Generalised orthogonal Procrustes: rotate each towards the mean of all, and repeat.
    """
    frames = np.stack([principal_frame(embedding) for embedding in embeddings])
    points = np.stack([project(*pair) for pair in zip(embeddings, frames, strict=True)])
    target = points[0]
    for _ in range(ROUNDS):
        left, _, right = np.linalg.svd(points.mT @ target)
        rotations = left @ right
        target = (points @ rotations).mean(axis=0)
    return frames @ rotations

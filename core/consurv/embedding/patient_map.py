"""The two-dimensional map of an embedding."""

import warnings
from dataclasses import dataclass

import numpy as np

from consurv.embedding.framing import framed
from consurv.embedding.neighbours import NeighbourConcordance, nearest, neighbour_concordance
from consurv.outcome import Outcome

MOST_DRAWN = 100_000
MOST_LAID_OUT = 20_000  # by UMAP; the others drawn are placed among these
GRAPH_NEIGHBOURS = 20
EPOCHS = 100  # twice as many make no better a map, from a start on the principal components
PLACING_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class PatientMap:
    embedding: np.ndarray  # (patients, dimensions): everyone's held-out row, in one frame
    frames: np.ndarray  # for each fold, the affine map from its model's embedding to that frame
    rows: np.ndarray  # the patients drawn, rising: all, or a random `MOST_DRAWN`
    xy: np.ndarray  # (len(rows), 2)
    outcome: Outcome  # of those drawn, as the map's models were given it: shuffled in a control
    concordance: NeighbourConcordance  # on the two-dimensional map

    def place(self, embedding: np.ndarray) -> np.ndarray:
        """Map positions for rows in the frame of `self.embedding`, from their mapped neighbours."""
        step = -(-len(self.rows) // MOST_LAID_OUT)
        return _place(self.embedding[self.rows[::step]], self.xy[::step], embedding)


def draw_map(
    embedding: np.ndarray,
    frames: np.ndarray,
    outcome: Outcome,
    seed: int,
    risk: np.ndarray | None = None,
    group: np.ndarray | None = None,
) -> PatientMap:
    """`risk`, each patient's held-out prediction, only decides which way the map faces."""
    # Shuffled, so that ties between identical patients never follow a file sorted by outcome.
    rows = np.random.default_rng(seed).permutation(len(embedding))[:MOST_DRAWN]
    laid_out, others = rows[:MOST_LAID_OUT], rows[MOST_LAID_OUT:]
    xy = framed(lay_out(embedding[laid_out], seed), None if risk is None else risk[laid_out])
    related = None if group is None else group[laid_out]
    concordance = neighbour_concordance(xy, outcome.take(laid_out), seed, related)
    if len(others):
        xy = np.vstack([xy, _place(embedding[laid_out], xy, embedding[others])])
    rows, xy = np.sort(rows), xy[rows.argsort()]
    return PatientMap(embedding, frames, rows, xy, outcome.take(rows), concordance)


def lay_out(points: np.ndarray, seed: int) -> np.ndarray:
    """UMAP on exact neighbours, which is far faster at these sizes than its own search."""
    from umap import UMAP

    # Identical patients would all pick the same few neighbours, and a constant has no axes.
    jitter = np.random.default_rng(seed).normal(0, 0.01, (len(points), max(points.shape[1], 2)))
    points = (points + jitter).astype(np.float32)
    distances, rows = nearest(points, min(GRAPH_NEIGHBOURS, len(points) - 1), points)
    mapper = UMAP(
        n_neighbors=rows.shape[1],
        precomputed_knn=(rows, distances),
        init="pca",
        n_epochs=EPOCHS,
        min_dist=0.3,
        compatibility_layout=True,
        random_state=seed,
        n_jobs=1,
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"precomputed_knn\[2\]")  # `transform` is not used
        return mapper.fit_transform(points)


def _place(mapped: np.ndarray, xy: np.ndarray, points: np.ndarray) -> np.ndarray:
    distances, rows = nearest(mapped, PLACING_NEIGHBOURS, points)
    weights = 1 / (distances + 1e-6) ** 2
    weights /= weights.sum(axis=1, keepdims=True)
    return (weights[..., None] * xy[rows]).sum(axis=1).astype(np.float32)

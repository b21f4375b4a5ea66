"""A handful of regions that cover a map, and what sets each apart. No outcome is used."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from consurv.embedding.regions import Outline, differences, within
from consurv.evaluation.splits import BLANK, splits_into_ranges

MOST_REGIONS = 6
FEWEST_PATIENTS = 40  # a region, on average
MOST_SAMPLED = 3_000
MOST_CELLS = 4_000_000  # of the table that the names are read from
CANDIDATES = 8  # columns tried for a name
MOST_OF = 2 / 3  # a trait holds for at least this share of a region
LEAST_CONTRAST = 0.25  # and for a share of the others that is smaller by this much


@dataclass(frozen=True)
class Trait:
    """What most of a region's patients have in common: a level, or a side of a cut."""

    column: str
    level: str | float | None = None
    cut: float | None = None
    above: bool = True  # the cut itself counts as above

    def holds(self, frame: pd.DataFrame) -> np.ndarray:
        values = frame[self.column]
        if self.cut is not None:
            return (values >= self.cut if self.above else values < self.cut).to_numpy()
        return (values.isna() if self.level == BLANK else values == self.level).to_numpy()


@dataclass(frozen=True, eq=False)
class Region:
    outline: Outline
    points: np.ndarray  # positions in the map's `xy`
    centre: tuple[float, float]  # the place of a patient in its middle
    traits: tuple[Trait, ...]  # up to two; none if no column sets it apart


def named_regions(xy: np.ndarray, predictors: pd.DataFrame, rows: np.ndarray) -> list[Region]:
    """From left to right. `rows` are the points' rows of `predictors`."""
    from scipy.spatial import ConvexHull  # slow to import

    count = min(MOST_REGIONS, len(xy) // FEWEST_PATIENTS)
    if count < 2:
        return []
    random = np.random.default_rng(0)
    sample = random.permutation(len(xy))[:MOST_SAMPLED]
    nearest = _nearest_centre(xy, _centres(xy[sample], count, random))
    sample = sample[: max(MOST_CELLS // max(predictors.shape[1], 1), 500)]
    frame, regions = predictors.take(rows[sample]), []
    for code in np.unique(nearest[sample]):
        own = xy[nearest == code].astype(float)
        middle = own[((own - own.mean(axis=0)) ** 2).sum(axis=1).argmin()]
        # Each corner gets a little room, so that the outline holds the patient who stands on it.
        corners = (own[:, None] + 1e-4 * np.array([(1, 0), (-1, 1), (-1, -1)])).reshape(-1, 2)
        outline = tuple(map(tuple, corners[ConvexHull(corners).vertices].tolist()))
        points, traits = (
            np.flatnonzero(within(xy, outline)),
            _traits(frame, nearest[sample] == code),
        )
        regions.append(Region(outline, points, tuple(middle.tolist()), traits))
    return sorted(regions, key=lambda region: region.centre)


def _centres(xy: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    from scipy.cluster.vq import kmeans

    return kmeans(xy.astype(float), count, iter=8, thresh=1e-3, seed=random)[0]


def _nearest_centre(xy: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return ((centres**2).sum(axis=1) - 2 * xy @ centres.T).argmin(axis=1)


def _traits(frame: pd.DataFrame, inside: np.ndarray) -> tuple[Trait, ...]:
    """The trait that best tells the region from the rest; then from the rest who share that one."""
    if inside.all():
        return ()
    ranked = differences(frame, np.flatnonzero(inside), np.flatnonzero(~inside))[:CANDIDATES]
    options = {
        trait: holds
        for one in ranked
        for trait in _possible_traits(frame[one.column], inside)
        if (holds := trait.holds(frame))[inside].mean()
        >= max(MOST_OF, holds[~inside].mean() + LEAST_CONTRAST)
    }
    # Among thousands of columns, some differ widely by chance.
    errors = NormalDist().inv_cdf(1 - 0.01 / max(frame.shape[1], 1))
    others = ~inside
    chosen: list[Trait] = []
    while options and others.any() and len(chosen) < 2:
        contrast = {one: has[inside].mean() - has[others].mean() for one, has in options.items()}
        best = max(contrast, key=contrast.__getitem__)
        chance = errors * np.sqrt(0.25 / inside.sum() + 0.25 / others.sum())
        if contrast[best] < max(LEAST_CONTRAST, chance):
            break
        chosen.append(best)
        others = others & options[best]
        options = {one: has for one, has in options.items() if one.column != best.column}
    return tuple(chosen)


def _possible_traits(values: pd.Series, inside: np.ndarray) -> list[Trait]:
    name, own = str(values.name), values[inside].dropna()
    traits = [Trait(name, BLANK), *(Trait(name, level) for level in own.mode()[:1])]
    if own.empty or values.dtype == "category" or values.nunique() <= 2:
        return traits
    ends = np.quantile(own, [0.02, 0.1, 0.18, 0.26, 0.74, 0.82, 0.9, 0.98], method="nearest")
    if splits_into_ranges(values):
        spread = np.subtract(*np.nanquantile(values, [0.75, 0.25])) or values.std()
        power = int(np.floor(np.log10(spread / 2)))
        step = 10.0**power * (5 if spread / 2 >= 5 * 10.0**power else 1)
        ends = ((ends / step).round() * step).round(-power)
    return traits + [
        Trait(name, cut=cut, above=above)
        for cut in np.unique(ends).tolist()
        for above in (True, False)
    ]

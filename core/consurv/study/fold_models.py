"""A method's five fitted models, and the rule for which of them answers for a patient."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from consurv.embedding.alignment import project
from consurv.model.base import SurvivalEstimator
from consurv.model.estimator import EmbeddingEstimator

NEW = -1  # in place of a fold: a patient whom no model has seen
BLOCK_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class FoldModels:
    """`fold` is one number or one a row: the fold that held the patient out, or `NEW`.

    A patient of the cohort is answered by that fold's model alone, a new one by the mean of all.
    """

    estimators: tuple[SurvivalEstimator, ...]

    @property
    def longest_follow_up(self) -> float:
        return max(estimator.longest_follow_up_ for estimator in self.estimators)

    def survival(self, frame: pd.DataFrame, times: ArrayLike, fold: ArrayLike = NEW) -> np.ndarray:
        """(patients, times), float32; NaN past the cohort's longest follow-up."""
        times = np.asarray(times, dtype=float)
        survival = self._by_fold(
            frame,
            fold,
            len(times),
            lambda k, part: self.estimators[k].carried_survival(part, times),
        )
        survival[:, times > self.longest_follow_up] = np.nan
        return survival

    def embedding(
        self, frame: pd.DataFrame, frames: np.ndarray, fold: ArrayLike = NEW
    ) -> np.ndarray:
        """Rows in the common frame of a map; `frames` is that map's."""
        return self._by_fold(
            frame, fold, frames.shape[-1], lambda k, part: project(self.embed(k, part), frames[k])
        )

    def embed(self, fold: int, frame: pd.DataFrame) -> np.ndarray:
        """One model's embedding, in its own frame."""
        return cast(EmbeddingEstimator, self.estimators[fold]).transform(frame)

    def member_survival(self, frame: pd.DataFrame, times: ArrayLike, fold: int = NEW) -> np.ndarray:
        """The curves of the networks behind `survival`, (members, patients, times)."""
        times = np.asarray(times, dtype=float)
        answering = self.estimators if fold == NEW else [self.estimators[fold]]
        curves = [cast(EmbeddingEstimator, one).member_survival(frame, times) for one in answering]
        return np.where(times > self.longest_follow_up, np.nan, np.concatenate(curves))

    def _by_fold(
        self,
        frame: pd.DataFrame,
        fold: ArrayLike,
        width: int,
        answer: Callable[[int, pd.DataFrame], np.ndarray],
    ) -> np.ndarray:
        folds = np.broadcast_to(fold, len(frame))
        total = np.zeros((len(frame), width), dtype=np.float32)
        for index in range(len(self.estimators)):
            own = np.flatnonzero((folds == index) | (folds == NEW))
            for start in range(0, len(own), BLOCK_ROWS):
                rows = own[start : start + BLOCK_ROWS]
                total[rows] += answer(index, frame if len(rows) == len(frame) else frame.iloc[rows])
        total[folds == NEW] /= len(self.estimators)
        return total

"""What predicts: one method's fitted estimators and the description of their columns."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from consurv.cohort.records import Choices, Reading
from consurv.curves import Curves
from consurv.embedding.alignment import project
from consurv.notices import Notice, Summarised
from consurv.study.origin import Origin
from consurv.study.progress import Loss
from consurv.study.recalibration import Recalibration
from consurv.words import counted, duration, listed, quoted

if TYPE_CHECKING:
    from consurv.model.base import SurvivalEstimator
    from consurv.model.estimator import EmbeddingEstimator

NEW = -1  # in place of a fold: a patient whom no estimator has seen
BLOCK_ROWS = 50_000
FEWEST_A_LEVEL = 5  # patients; a rarer level is left out of a published model


@dataclass(frozen=True, eq=False, repr=False)
class Model(Summarised):
    """It holds no patient rows. Frames have the predictors as `reading` types them.

    `fold` is one number or one a row: the fold that held the patient out, or `NEW`. A patient of
    the cohort is answered by that fold's estimator alone, a new one by the mean of `for_new`.
    """

    method: str
    reading: Reading
    horizon: float
    estimators: tuple[SurvivalEstimator, ...]  # one a fold
    whole: SurvivalEstimator | None = None  # a Cox model, refitted once on the whole cohort
    origin: Origin | None = None  # a model file of format 1 has none
    recalibration: Recalibration | None = None
    rare_levels: dict[str, tuple[str, ...]] = field(default_factory=dict)  # never stored

    @property
    def for_new(self) -> tuple[SurvivalEstimator, ...]:
        return (self.whole,) if self.whole else self.estimators

    @property
    def longest_follow_up(self) -> float:
        longest = max(estimator.longest_follow_up_ for estimator in self.for_new)
        return min(longest, self.recalibration.times[-1]) if self.recalibration else longest

    @property
    def causes(self) -> int:
        return self.for_new[0].causes_

    @property
    def notices(self) -> tuple[Notice, ...]:
        parts = self.origin, self.reading, self.recalibration
        return tuple(notice for part in parts if part for notice in part.notices)

    def summary(self) -> dict[str, str]:
        endpoint = self.reading.endpoint
        facts = {
            "Method": self.method,
            "Predicts": f"{endpoint.event_name} by {duration(self.horizon, endpoint.unit)}",
            "Predictors": listed(predictor.name for predictor in self.reading.predictors),
        }
        if origin := self.origin:
            facts["Made from"] = f"{origin.patients:,} patients, with {origin.events:,} events"
            facts["C-index, held out"] = origin.c_index.text()
        return facts

    @property
    def export_notices(self) -> tuple[Notice, ...]:
        """What to know about `published`."""
        if not (self.origin and self.origin.rounded):
            text = (
                "This model was trained by an earlier version, which keeps some patients' own "
                "values as the knots and ranges of its columns. Train again before publishing it."
            )
            return (Notice("unrounded", text),)
        if not self.rare_levels:
            return ()
        count = counted(sum(map(len, self.rare_levels.values())), "level")
        text = (
            f"Left out, as fewer than {FEWEST_A_LEVEL} patients have each: {count} of "
            f"{listed(map(quoted, self.rare_levels))}. The exported model reads them as unseen, so "
            "for such patients its risks differ from the study's."
        )
        return (Notice("rare levels", text, serious=False),)

    def published(self) -> Model:
        """As it goes into a model file or a calculator: only what answers for new patients.

        Notes, filters, the file's name and rare levels could all tell of one patient.
        """
        from consurv.model.state import without_levels  # imports torch

        own, rare = self.reading, self.rare_levels
        reading = Reading(
            "",
            own.sha256,
            own.rows,
            Choices(id=own.choices.id),
            own.endpoint,
            tuple(one.without(rare.get(one.name, ())) for one in own.predictors),
            leaking=own.leaking,
            overruled=own.overruled,
        )
        kept = tuple(without_levels(one, rare) for one in self.for_new)
        whole = kept[0] if self.whole else None
        estimators = () if whole else kept
        return replace(self, reading=reading, estimators=estimators, whole=whole, rare_levels={})

    def incidence(self, frame: pd.DataFrame, times: ArrayLike, fold: ArrayLike = NEW) -> np.ndarray:
        """(patients, causes, times), float32; NaN past the cohort's longest follow-up."""
        at = np.asarray(times, dtype=float)
        grid = np.array(self.recalibration.times) if self.recalibration else at
        shape = self.causes, len(grid)
        found = self._by_fold(frame, fold, shape, lambda _, one, x: one.incidence(x, grid))
        if self.recalibration:
            found = self.recalibration.apply(found, at)
        found[..., at > self.longest_follow_up] = np.nan
        return found

    def risk(self, frame: pd.DataFrame, time: float, fold: ArrayLike = NEW) -> np.ndarray:
        """Each patient's risk of the event by `time`, (patients,)."""
        return self.incidence(frame, [time], fold)[:, 0, 0].astype(float)

    def curves(self, frame: pd.DataFrame, times: ArrayLike, fold: ArrayLike = NEW) -> Curves:
        """Exact at 0 and at each of `times`."""
        grid = np.union1d(0.0, np.asarray(times, float))
        return Curves(grid, self.incidence(frame, grid, fold))

    def member_curves(self, patient: pd.DataFrame, times: np.ndarray, fold: int = NEW) -> Curves:
        """One patient's curves from each network behind `curves`, a row a network."""
        answering = self.for_new if fold == NEW else [self.estimators[fold]]
        grid = np.array(self.recalibration.times) if self.recalibration else times
        members = [
            one.member_incidence(patient, grid)[:, 0]
            if hasattr(one, "member_incidence")
            else one.incidence(patient, grid)
            for one in answering
        ]
        found = np.concatenate(members)
        return Curves(
            times, self.recalibration.apply(found, times) if self.recalibration else found
        )

    def embedding(
        self, frame: pd.DataFrame, frames: np.ndarray, fold: ArrayLike = NEW
    ) -> np.ndarray:
        """Rows in the common frame of a map; `frames` is that map's."""
        return self._by_fold(
            frame, fold, frames.shape[-1:], lambda k, _, x: project(self.embed(k, x), frames[k])
        )

    def embed(self, fold: int, frame: pd.DataFrame) -> np.ndarray:
        """One estimator's embedding, in its own frame."""
        return np.asarray(cast("EmbeddingEstimator", self.estimators[fold]).transform(frame))

    def _by_fold(
        self,
        frame: pd.DataFrame,
        fold: ArrayLike,
        shape: tuple[int, ...],
        answer: Callable[[int, SurvivalEstimator, pd.DataFrame], np.ndarray],
    ) -> np.ndarray:
        folds = np.broadcast_to(fold, len(frame))
        total = np.zeros((len(frame), *shape), dtype=np.float32)
        answering = dict(enumerate(self.estimators)) | ({NEW: self.whole} if self.whole else {})
        for index, estimator in answering.items():
            own = np.flatnonzero((folds == index) | ((folds == NEW) & (not self.whole)))
            for start in range(0, len(own), BLOCK_ROWS):
                rows = own[start : start + BLOCK_ROWS]
                part = frame if len(rows) == len(frame) else frame.iloc[rows]
                total[rows] += answer(index, estimator, part)
        total[folds == NEW] /= len(self.for_new)
        return total


@dataclass(frozen=True, eq=False)
class MethodResult:
    """A model, and what it made of its own cohort."""

    model: Model
    curves: Curves  # each patient's, from the estimator that held them out
    seconds: float  # to fit and predict all folds
    losses: tuple[Loss, ...] = ()

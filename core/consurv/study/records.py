"""What a study consists of. Importing this module does not import torch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from consurv.cohort.records import Cohort
from consurv.embedding.patient_map import PatientMap
from consurv.evaluation.comparison import Comparison
from consurv.evaluation.curves import Curves
from consurv.evaluation.scores import HorizonScores
from consurv.methods import MAIN
from consurv.model.contrast import Contrast

if TYPE_CHECKING:
    from consurv.study.fold_models import FoldModels

FOLDS = 5
# Keys of `Study.maps` beside the methods' names.
SHUFFLED_MAP = "Shuffled outcomes"
RAW_MAP = "Raw features"


@dataclass(frozen=True)
class Settings:
    horizon: float | None = None  # None: a round time that the follow-up supports
    seed: int = 0
    beta: float = Contrast.beta
    sigma: float = Contrast.sigma
    margin: float = Contrast.margin
    swap_share: float = Contrast.swap_share
    donor: str = Contrast.donor
    device: str = "cpu"


@dataclass(frozen=True)
class Loss:
    """One point of a fold's loss curves."""

    fold: int  # from 0
    step: int
    training: float
    validation: float


@dataclass(frozen=True)
class Progress:
    fraction: float
    message: str
    losses: tuple[Loss, ...] = ()  # ConSurv's, so far


Report = Callable[[Progress], None]


@dataclass(frozen=True, eq=False)
class MethodResult:
    models: "FoldModels"
    curves: Curves  # each patient's, from the model that held them out
    seconds: float  # to fit and predict all folds
    losses: tuple[Loss, ...] = ()


@dataclass(frozen=True, eq=False)
class Study:
    id: str
    created: str  # ISO 8601, UTC
    versions: dict[str, str]  # of Python and the packages that built it
    cohort: Cohort
    settings: Settings
    horizon: float
    fold: np.ndarray  # the fold, from 0, that holds each patient out
    methods: dict[str, MethodResult]
    failures: dict[str, str]  # method -> why it gave no result
    maps: dict[str, PatientMap]
    comparison: Comparison
    scores: dict[str, HorizonScores]  # at `horizon`, for ConSurv and the Cox models

    def held_out_risk(self, time: float | None = None, method: str = MAIN) -> np.ndarray:
        """Each patient's risk by `time` (the horizon if None); NaN past the longest follow-up."""
        result = self.methods[method]
        if time is None or time == self.horizon:
            return 1 - result.curves.at(self.horizon).astype(float)
        return 1 - result.models.survival(self.cohort.predictors, [time], self.fold)[:, 0]

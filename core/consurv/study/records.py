"""What a study consists of. Importing this module does not import torch."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from consurv.cohort.records import Cohort
from consurv.embedding.patient_map import PatientMap
from consurv.errors import InputError
from consurv.evaluation.comparison import Comparison, verdict_text
from consurv.evaluation.measures import MEASURES
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.scores import HorizonScores
from consurv.methods import MAIN
from consurv.model.contrast import Contrast
from consurv.notices import Notice, Summarised
from consurv.study.model import FEWEST_A_LEVEL, MethodResult, Model
from consurv.study.origin import origin_of
from consurv.words import duration, listed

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
    repeats: int | None = None  # cross-validations behind the verdict; None: set by the events

    @property
    def contrast(self) -> Contrast:
        return Contrast(self.beta, self.sigma, self.margin, self.swap_share, donor=self.donor)


@dataclass(frozen=True, eq=False, repr=False)
class Study(Summarised):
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
    findings: tuple[Notice, ...] = ()  # what training found, such as a result too good to be true
    trained_in_format: int = 2
    folder: Path | None = None  # where it was loaded from or last saved

    @property
    def notices(self) -> tuple[Notice, ...]:
        """To stand at the top of every result."""
        return (*self.findings, *self.cohort.notices)

    def model(self, method: str = MAIN) -> Model:
        """One method's model, which says what it was made from."""
        if method not in self._models:
            why = self.failures.get(method, f"It has {listed(self.methods)}.")
            raise InputError(f"The study has no model “{method}”. {why}")
        return self._models[method]

    @cached_property
    def _models(self) -> dict[str, Model]:
        models = {name: result.model for name, result in self.methods.items()}
        levels = self.cohort.predictors.select_dtypes("category")
        counts = {name: column.value_counts(sort=False) for name, column in levels.items()}
        rare = {name: tuple(n.index[n < FEWEST_A_LEVEL]) for name, n in counts.items()}
        rare = {name: found for name, found in rare.items() if found}
        for name in models.keys() & self.scores.keys():
            leading = self.comparison.method(name)
            origin = origin_of(self.cohort.outcome, self.created, leading, self.scores[name])
            origin = replace(origin, notices=self.findings, rounded=self.trained_in_format > 1)
            # A model of format 1 is exported as it was, with a notice of its own.
            own = rare if origin.rounded else {}
            models[name] = replace(models[name], origin=origin, rare_levels=own)
        return models

    def held_out(self, method: str = MAIN, time: float | None = None) -> Predictions:
        """Whole curves; or, given a `time` other than the horizon, risks exactly at that time."""
        cohort, curves = self.cohort, self.methods[method].curves
        if time is not None and time != self.horizon:
            curves = self.model(method).curves(cohort.predictors, [time], self.fold)
        return Predictions(cohort.outcome, curves, self.fold, cohort.group)

    def held_out_risk(self, time: float | None = None, method: str = MAIN) -> np.ndarray:
        """Each patient's risk by `time` (the horizon if None); NaN past the longest follow-up."""
        return self.held_out(method, time).risk(self.horizon if time is None else time)

    def summary(self) -> dict[str, str]:
        scores = self.comparison.method(MAIN).measures
        outcome = self.cohort.outcome
        competing = f" and {outcome.competing.sum():,} competing" if outcome.causes > 1 else ""
        facts = {
            "Patients": f"{len(outcome):,}, with {outcome.events:,} events{competing}",
            "Horizon": duration(self.horizon, self.cohort.reading.endpoint.unit),
        }
        for key in ("c_index", "ibs"):
            facts[f"{MEASURES[key].label}, held out"] = scores[key].text()
        if MAIN in self.maps:
            found = self.maps[MAIN].concordance
            facts["Neighbour concordance of the map"] = (
                f"{found.value:.3f} (by chance {found.chance_low:.3f} to {found.chance_high:.3f})"
            )
        return facts | {"Verdict": verdict_text(self.comparison)}

    def save(self, folder: str | Path) -> None:
        """Write the study into `folder`. It replaces a study there, but no other file."""
        from consurv.study.store.saving import save_study  # pydantic is slow to import

        save_study(self, folder)
        object.__setattr__(self, "folder", Path(folder).resolve())


def model_in_use(source: Study | Model, method: str | None = None) -> Model:
    """A study's model by its method, ConSurv by default; or the one that a model file holds."""
    if isinstance(source, Study):
        return source.model(method or MAIN)
    if not isinstance(source, Model):
        raise InputError(
            "Give a study or a model, as consurv.train or consurv.load gives them, "
            "or the .model of a recalibration."
        )
    if method not in (None, source.method):
        raise InputError(
            f"The model file holds {source.method} alone. For {method}, give the study's folder."
        )
    return source

"""External validation: a study's models, or a model file, on a second cohort. Nothing is fitted."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from secrets import token_hex

import numpy as np

from consurv.cohort.records import Cohort, FlowStep, Reading
from consurv.curves import Curves
from consurv.errors import InputError
from consurv.evaluation import aggregates
from consurv.evaluation.comparison import Comparison, compare, verdict_text
from consurv.evaluation.horizon import check_horizon, latest_horizon
from consurv.evaluation.measures import MEASURES
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.scores import HorizonScores, score
from consurv.evaluation.ties import coarse_times
from consurv.matching.mapping import Mapping
from consurv.matching.patients import SecondCohort
from consurv.methods import MAIN
from consurv.notices import Notice, Summarised
from consurv.observed import observed_risk
from consurv.outcome import Outcome
from consurv.study.model import NEW, Model
from consurv.study.performance import held_out_scores
from consurv.study.records import Study, model_in_use
from consurv.validation import differences
from consurv.words import counted, duration, listed, quoted

ENOUGH_EVENTS = 100  # the usual floor for an external validation
FEWEST_PATIENTS = 10  # below this, a report's summaries would describe individuals
MOST_PLACED = 20_000


@dataclass(frozen=True, repr=False)
class Validation(Summarised):
    """Plain values with no patient rows. Times are in the study's unit."""

    created: str
    reading: Reading  # of the second file; its flow includes the patients in both cohorts
    mapping: Mapping
    event_name: str
    unit: str | None
    horizon: float
    in_both: int
    notices: tuple[Notice, ...]
    study_profile: differences.Profile | None  # a model file has no patients to describe
    profile: differences.Profile
    standardised: dict[str, float]
    unfamiliar: tuple[differences.Unfamiliar, ...]
    internal: dict[str, HorizonScores]  # a model file knows them at its own horizon only
    external: dict[str, HorizonScores]
    verdict: str  # against Cox; empty for a model file
    risk_groups: tuple[aggregates.GridCurve, ...]
    map: aggregates.BinnedMap | None
    comparison: Comparison | None = None  # behind the verdict

    @property
    def method(self) -> str:
        return next(iter(self.external))

    @property
    def scores(self) -> HorizonScores:
        """The leading method's, in the second cohort."""
        return self.external[self.method]

    def summary(self) -> dict[str, str]:
        when = duration(self.horizon, self.unit)
        return {
            "Patients": f"{self.profile.patients:,}, with {self.profile.events:,} events",
            "Horizon": when,
            **{MEASURES[k].by(when).label: one.text() for k, one in self.scores.measures.items()},
            **({"Verdict": self.verdict} if self.verdict else {}),
        }


@dataclass(frozen=True, eq=False)
class Validated:
    """A validation with the patients behind it, who are never stored."""

    validation: Validation
    second: SecondCohort
    cohort: Cohort  # without the study's own patients
    curves: dict[str, Curves]
    xy: np.ndarray | None  # on the study's map
    key: str = field(default_factory=token_hex)  # for caches


def new_patients(source: Study | Model, second: SecondCohort) -> Cohort:
    """The second cohort without the study's own patients. Refused if too few remain."""
    cohort, new = second.cohort, second.fold == NEW
    if not new.any() or _is_training_cohort(source, cohort):
        who = "The patients" if new.any() else f"All {counted(len(cohort), 'patient')}"
        raise InputError(
            f"{who} of this file are in the study too, so none is left to validate on. External "
            "validation needs patients whom the model has never seen. The study's own patients "
            "are measured, held out, under Performance."
        )
    if new.sum() < FEWEST_PATIENTS:
        raise InputError(
            f"The file has only {counted(int(new.sum()), 'patient')} whom the study has not seen. "
            f"A validation takes at least {FEWEST_PATIENTS}, and means little below "
            f"{ENOUGH_EVENTS} events."
        )
    if new.all():
        return cohort
    step = FlowStep("Also a patient of the study", int((~new).sum()))
    reading = replace(cohort.reading, flow=(*cohort.reading.flow, step))
    return replace(cohort.take(new), reading=reading)


def _is_training_cohort(source: Study | Model, cohort: Cohort) -> bool:
    """A model file knows its cohort by its size and observed risk, and its file by the checksum."""
    if isinstance(source, Study):
        return False
    own, origin = cohort.reading, source.origin
    if origin and origin.patients == len(cohort):
        risk = observed_risk(cohort.outcome).at(origin.scores.horizon)
        if np.isclose(risk, origin.scores.observed.value or -1, rtol=1e-7):
            return True
    same_table = (own.sha256, own.rows) == (source.reading.sha256, source.reading.rows)
    apart = own.choices.where and (origin.patients if origin else 0) + len(cohort) <= own.rows
    return same_table and not apart  # a filter may have kept the two sets of patients apart


def check_events(outcome: Outcome, horizon: float, unit: str | None) -> None:
    """With no event, most likely the wrong value was taken for it."""
    if not outcome.status_at(horizon).event.any():
        raise InputError(
            f"No patient of the file has the event by {duration(horizon, unit)}, so nothing can "
            "be measured. Check which status value means the event, and the time unit."
        )


def check_model_horizon(source: Study | Model, horizon: float, unit: str | None) -> None:
    if isinstance(source, Study):
        return check_horizon(source.cohort.outcome, horizon, unit)
    if horizon > (latest := latest_of(source)):
        raise InputError(
            f"The model's follow-up does not support a horizon of {duration(horizon, unit)}. "
            f"The latest supported horizon is {latest:.10g}{f' {unit}' if unit else ''}."
        )


def latest_of(source: Study | Model) -> float:
    """The last time for which the model's own patients speak."""
    if isinstance(source, Study):
        return latest_horizon(source.cohort.outcome)
    return min(source.longest_follow_up, source.origin.latest_horizon if source.origin else np.inf)


def check_supported(
    source: Study | Model, cohort: Cohort, horizon: float, unit: str | None
) -> None:
    """Refuse a horizon that either cohort's follow-up cannot support, the shorter one first."""
    shorter = latest_horizon(cohort.outcome) <= latest_of(source)
    try:
        if shorter:
            check_horizon(cohort.outcome, horizon, unit)
        check_model_horizon(source, horizon, unit)
    except InputError as error:
        where = "second cohort" if shorter else "study"
        raise InputError(
            f"In the {where}: {error} The horizon is in the study's time unit."
        ) from None
    check_events(cohort.outcome, horizon, unit)


def validate(source: Study | Model, second: SecondCohort, horizon: float) -> Validated:
    """Every patient is predicted as a new one."""
    model, cohort, unit = (
        model_in_use(source, None),
        new_patients(source, second),
        second.scale.unit,
    )
    check_supported(source, cohort, horizon, unit)
    study = source if isinstance(source, Study) else None
    seed = study.settings.seed if study else 0
    models = {name: study.model(name) for name in study.scores} if study else {model.method: model}
    times = np.r_[model.longest_follow_up * np.linspace(0, 1, 41) ** 2, np.linspace(0, horizon, 33)]
    times = np.r_[times, coarse_times(cohort.outcome, horizon)]
    curves = {name: one.curves(cohort.predictors, times) for name, one in models.items()}
    predicted = {
        name: Predictions(cohort.outcome, own, group=cohort.group) for name, own in curves.items()
    }
    external = {name: score(own, horizon, seed) for name, own in predicted.items()}
    risk = curves[model.method].risk(horizon)

    xy = binned = comparison = None
    internal, standardised, cohorts = {}, {}, [cohort]
    if study:
        internal, cohorts = held_out_scores(study, horizon), [study.cohort, cohort]
        comparison = compare(predicted, horizon, seed)
        standardised = differences.standardised_differences([one.predictors for one in cohorts])
        if own_map := study.maps.get(MAIN):
            placed = np.sort(np.random.default_rng(seed).permutation(len(cohort))[:MOST_PLACED])
            xy = own_map.place(model.embedding(cohort.predictors.iloc[placed], own_map.frames))
            binned = aggregates.binned_map(xy, risk[placed], own_map.xy)
    elif model.origin and model.origin.scores.horizon == horizon:
        internal = {model.method: model.origin.scores}

    profiles = differences.profiles(cohorts)
    unfamiliar = differences.unfamiliar_values(cohort.predictors, cohort.reading.predictors)
    validation = Validation(
        created=now(),
        reading=cohort.reading,
        mapping=second.mapping,
        event_name=model.reading.endpoint.event_name,
        unit=unit,
        horizon=float(horizon),
        in_both=len(second.cohort) - len(cohort),
        notices=second_cohort_notices(source, second, cohort, horizon),
        study_profile=profiles[0] if study else None,
        profile=profiles[-1],
        standardised=standardised,
        unfamiliar=tuple(unfamiliar[: differences.MOST_DESCRIBED]),
        internal=internal,
        external=external,
        verdict=verdict_text(comparison) if comparison else "",
        risk_groups=aggregates.grid_curves(
            predicted[model.method], aggregates.risk_groups(risk), horizon, unit
        ),
        map=binned,
        comparison=comparison,
    )
    return Validated(validation, second, cohort, curves, xy)


def now() -> str:
    """Fine enough to tell two results apart."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


def second_cohort_notices(
    source: Study | Model, second: SecondCohort, cohort: Cohort, horizon: float
) -> tuple[Notice, ...]:
    """All that bends a result on `cohort`, the new patients of `second`."""
    in_both = len(second.cohort) - len(cohort)
    texts = {
        "overlap": in_both
        and f"Left out because they are in the study too: {counted(in_both, 'patient')}.",
        "few events": cohort.outcome.status_at(horizon).event.sum() < ENOUGH_EVENTS
        and f"The second cohort has fewer than {ENOUGH_EVENTS} events by the horizon, the usual "
        "minimum for a validation, so read the intervals and not the estimates.",
    }
    notices = [*source.notices, *second.notices, *predictor_notices(cohort)]
    notices += [Notice(topic, text) for topic, text in texts.items() if text]
    if isinstance(source, Model):
        notices.append(_unchecked_overlap(source, cohort))
    return tuple(
        dict.fromkeys([*notices, *cohort.reading.overruled, *cohort.reading.endpoint.notices])
    )


def _unchecked_overlap(model: Model, cohort: Cohort) -> Notice:
    seen = (model.reading.sha256, model.recalibration and model.recalibration.sha256)
    if cohort.reading.sha256 in seen:
        text = (
            "The model was trained or recalibrated on this very file. If these are the same "
            "patients, the result flatters it."
        )
        return Notice("overlap", text)
    text = "A model file holds no patients, so whether these were in its study cannot be checked."
    return Notice("overlap", text, serious=False)


def predictor_notices(cohort: Cohort) -> list[Notice]:
    """What is common enough to bend the result."""
    unfamiliar = differences.unfamiliar_values(cohort.predictors, cohort.reading.predictors)
    common = [one for one in unfamiliar if one.patients >= 0.2 * len(cohort)]
    known = cohort.predictors.count()
    unseen = listed(quoted(one.name) for one in common if one.levels)
    outside = listed(quoted(one.name) for one in common if not one.levels)
    blank = listed(map(quoted, known.index[known == 0]))
    texts = {
        "unseen levels": unseen
        and f"Many patients have levels of {unseen} that the study never saw, which tell the "
        "model nothing. If these are other spellings of the study's levels, map them.",
        "out of range": outside
        and f"Many patients have values of {outside} outside the study's range. Check that both "
        "files use the same units and codes.",
        "blank": blank and f"No patient of the file has a value for {blank}.",
    }
    return [Notice(topic, text) for topic, text in texts.items() if text]

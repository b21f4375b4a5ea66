"""External validation: a finished study's models on a second cohort, with nothing refitted."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from secrets import token_hex

import numpy as np

from consurv.cohort.records import Choices, Cohort, Endpoint, FlowStep, Reading
from consurv.cohort.table import Table
from consurv.curves import Curves
from consurv.errors import InputError
from consurv.evaluation import aggregates
from consurv.evaluation.comparison import compare, verdict_text
from consurv.evaluation.horizon import check_horizon, latest_horizon
from consurv.evaluation.measures import MEASURES
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.scores import HorizonScores, score
from consurv.matching.columns import Mapping, match_cohort
from consurv.matching.overlap import NOT_FOUND, find_in_study
from consurv.matching.time_scale import TimeScale, reconcile
from consurv.methods import MAIN
from consurv.notices import Notice, Summarised
from consurv.study.performance import held_out_scores
from consurv.study.records import Study
from consurv.validation import differences
from consurv.words import counted, duration, listed, quoted

ENOUGH_EVENTS = 100  # the usual floor for an external validation
FEWEST_PATIENTS = 10  # below this, a report's summaries would describe individuals
MOST_COMPARED = 1000  # columns: more are slow, and tell patients apart no better
MOST_PLACED = 20_000
_UNNAMED = "the event"


@dataclass(frozen=True, eq=False)
class SecondCohort:
    """A second file on the study's terms."""

    cohort: Cohort  # times in the study's unit; `reading.endpoint.unit` is still the file's
    study_rows: np.ndarray  # each patient's row in the study, or `NOT_FOUND`
    mapping: Mapping
    scale: TimeScale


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
    study_profile: differences.Profile
    profile: differences.Profile
    standardised: dict[str, float]
    unfamiliar: tuple[differences.Unfamiliar, ...]
    internal: dict[str, HorizonScores]
    external: dict[str, HorizonScores]
    verdict: str
    risk_groups: tuple[aggregates.GridCurve, ...]
    map: aggregates.BinnedMap

    def summary(self) -> dict[str, str]:
        scores = self.external[MAIN]
        return {
            "Patients": f"{scores.patients:,}, with {self.profile.events:,} events",
            "Horizon": duration(self.horizon, self.unit),
            **{MEASURES[key].label: one.text() for key, one in scores.measures.items()},
            "Verdict": self.verdict,
        }


@dataclass(frozen=True, eq=False)
class Validated:
    """A validation with the patients behind it, who are never stored."""

    validation: Validation
    cohort: Cohort
    curves: dict[str, Curves]
    xy: np.ndarray  # on the study's map
    key: str = field(default_factory=token_hex)  # for caches


def match_second_cohort(
    study: Cohort,
    table: Table | Cohort,
    choices: Choices,
    mapping: Mapping | None = None,
    study_unit: str | None = None,
) -> SecondCohort:
    """Match the columns and the time unit, and find who is a patient of the study too."""
    mapping = mapping or Mapping()
    cohort = match_cohort(table, choices, study.reading, mapping)
    scale = reconcile(study, cohort.outcome, cohort.reading.endpoint.unit, study_unit)
    rows = _study_rows(study, cohort, scale)
    cohort = replace(cohort, outcome=cohort.outcome.rescale(scale.factor))
    return SecondCohort(cohort, rows, mapping, scale)


def _study_rows(study: Cohort, cohort: Cohort, scale: TimeScale) -> np.ndarray:
    """`cohort` is still in its own unit."""
    if scale.factor != 1:  # a converted time was probably rounded, so round the study's alike
        time = cohort.outcome.time
        exact = (n for n in range(6) if np.allclose(time.round(n), time, 0, 1e-9))
        rounded = np.round(study.outcome.time / scale.factor, next(exact, 12))
        study = replace(study, outcome=replace(study.outcome, time=rounded))
    study = replace(study, predictors=study.predictors.iloc[:, :MOST_COMPARED])
    ids = cohort.ids if cohort.reading.choices.id else None
    rows = find_in_study(study, cohort.predictors, ids, cohort.outcome)
    # Patients whose follow-up has been updated keep only their predictors. A few such matches
    # could be chance; many are not.
    alike = find_in_study(study, cohort.predictors)
    more = (rows == NOT_FOUND) & (alike != NOT_FOUND)
    return np.where(more, alike, rows) if more.sum() >= max(5, 0.02 * len(cohort)) else rows


def new_patients(second: SecondCohort) -> Cohort:
    """The second cohort without the study's own patients. Refused if too few remain."""
    cohort, new = second.cohort, second.study_rows == NOT_FOUND
    if not new.any():
        raise InputError(
            f"All {counted(len(cohort), 'patient')} of this file are in the study too, so none is "
            "left to validate on. External validation needs patients whom the model has never "
            "seen. The study's own patients are measured, held out, under Performance."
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


def check_supported(study: Cohort, second: SecondCohort, horizon: float) -> None:
    """Refuse a horizon that either cohort's follow-up cannot support, the shorter one first."""
    cohorts = {"second cohort": new_patients(second), "study": study}
    for name in sorted(cohorts, key=lambda name: latest_horizon(cohorts[name].outcome)):
        try:
            check_horizon(cohorts[name].outcome, horizon, second.scale.unit)
        except InputError as error:
            raise InputError(
                f"In the {name}: {error} The horizon is in the study's time unit."
            ) from None


def validate(study: Study, second: SecondCohort, horizon: float) -> Validated:
    """Every new patient is predicted by the five fold models together."""
    check_supported(study.cohort, second, horizon)
    cohort, seed, unit = new_patients(second), study.settings.seed, second.scale.unit
    times = np.union1d(study.methods[MAIN].curves.times, [horizon])
    curves = {name: study.model(name).curves(cohort.predictors, times) for name in study.scores}
    predicted = {name: Predictions(cohort.outcome, own) for name, own in curves.items()}
    external = {name: score(own, horizon, seed) for name, own in predicted.items()}

    own_map, risk = study.maps[MAIN], curves[MAIN].risk(horizon)
    placed = np.sort(np.random.default_rng(seed).permutation(len(cohort))[:MOST_PLACED])
    xy = own_map.place(study.model().embedding(cohort.predictors.iloc[placed], own_map.frames))

    study_profile = differences.profile(study.cohort)
    unfamiliar = differences.unfamiliar_values(cohort.predictors, cohort.reading.predictors)
    in_both = len(second.cohort) - len(cohort)
    notices = (
        *study.notices,
        *second.scale.notices,
        *endpoint_notices(study.cohort.reading, cohort.reading.endpoint, cohort.reading.choices),
        *_cohort_notices(cohort, unfamiliar, in_both, external[MAIN].events),
        *cohort.reading.endpoint.notices,
    )
    validation = Validation(
        created=datetime.now(UTC).isoformat(timespec="microseconds"),
        reading=cohort.reading,
        mapping=second.mapping,
        event_name=study.cohort.reading.endpoint.event_name,
        unit=unit,
        horizon=float(horizon),
        in_both=in_both,
        notices=tuple(dict.fromkeys(notices)),
        study_profile=study_profile,
        profile=differences.profile(cohort, like=study_profile),
        standardised=differences.standardised_differences(
            study.cohort.predictors, cohort.predictors
        ),
        unfamiliar=tuple(unfamiliar[: differences.MOST_DESCRIBED]),
        internal=held_out_scores(study, horizon),
        external=external,
        verdict=verdict_text(compare(predicted, horizon, seed)),
        risk_groups=aggregates.grid_curves(
            predicted[MAIN], aggregates.risk_groups(risk), horizon, unit
        ),
        map=aggregates.binned_map(xy, risk[placed], own_map.xy),
    )
    return Validated(validation, cohort, curves, xy)


def endpoint_notices(study: Reading, endpoint: Endpoint, choices: Choices) -> list[Notice]:
    """Where a file's outcome goes by another name than the study's."""
    own, other = study.endpoint.event_name, endpoint.event_name
    if _UNNAMED in (own, other):  # all there is to go by is the column
        own, other = (c.event or c.event_date or _UNNAMED for c in (study.choices, choices))
    text = (
        f"The endpoint is called {quoted(own)} in the study and {quoted(other)} in the file. "
        "The validation is valid only if both mean the same event."
    )
    return [Notice("endpoint", text)] if own.casefold() != other.casefold() else []


def _cohort_notices(
    cohort: Cohort, unfamiliar: list[differences.Unfamiliar], in_both: int, events: int
) -> list[Notice]:
    """What is common enough to bend the result. Every case is counted in `unfamiliar`."""
    common = [one for one in unfamiliar if one.patients >= 0.2 * len(cohort)]
    known = cohort.predictors.count()
    unseen = listed(quoted(one.name) for one in common if one.levels)
    outside = listed(quoted(one.name) for one in common if not one.levels)
    blank = listed(map(quoted, known.index[known == 0]))
    texts = {
        "overlap": in_both
        and f"Left out because they are in the study too: {counted(in_both, 'patient')}.",
        "unseen levels": unseen
        and f"Many patients have levels of {unseen} that the study never saw, which tell the "
        "model nothing. If these are other spellings of the study's levels, map them.",
        "out of range": outside
        and f"Many patients have values of {outside} outside the study's range. Check that both "
        "files use the same units and codes.",
        "blank": blank and f"No patient of the file has a value for {blank}.",
        "few events": events < ENOUGH_EVENTS
        and f"The second cohort has fewer than {ENOUGH_EVENTS} events by the horizon, the usual "
        "minimum for a validation, so read the intervals and not the estimates.",
    }
    return [Notice(topic, text) for topic, text in texts.items() if text]

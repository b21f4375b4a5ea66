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
from consurv.evaluation.scores import HorizonScores, score_at
from consurv.matching.columns import Mapping, match_cohort
from consurv.matching.overlap import NOT_FOUND, find_in_study
from consurv.matching.time_scale import TimeScale, reconcile
from consurv.methods import MAIN
from consurv.present.cohort import competing_caveat
from consurv.study.performance import held_out_scores
from consurv.study.records import Study
from consurv.validation import differences
from consurv.words import counted, listed, quoted

FORMAT = 1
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


@dataclass(frozen=True)
class Validation:
    """Plain values with no patient rows. Times are in the study's unit."""

    consurv_validation_format: int
    created: str
    reading: Reading  # of the second file; its flow includes the patients in both cohorts
    mapping: Mapping
    unit: str | None
    horizon: float
    in_both: int
    notices: tuple[str, ...]
    study_profile: differences.Profile
    profile: differences.Profile
    standardised: dict[str, float]
    unfamiliar: tuple[differences.Unfamiliar, ...]
    internal: dict[str, HorizonScores]
    external: dict[str, HorizonScores]
    verdict: str
    risk_groups: tuple[aggregates.GridCurve, ...]
    map: aggregates.BinnedMap


@dataclass(frozen=True, eq=False)
class Validated:
    """A validation with the patients behind it, who are never stored."""

    validation: Validation
    cohort: Cohort
    curves: dict[str, Curves]
    risk: np.ndarray  # ConSurv's, at the horizon
    placed: np.ndarray  # the rows on the map
    xy: np.ndarray
    key: str = field(default_factory=token_hex)  # for caches


def match_second_cohort(
    study: Cohort,
    table: Table,
    choices: Choices,
    mapping: Mapping | None = None,
    study_unit: str | None = None,
) -> SecondCohort:
    """Match the columns and the time unit, and find who is a patient of the study too."""
    mapping = mapping or Mapping()
    cohort = match_cohort(table, choices, study.reading, mapping)
    scale = reconcile(study, cohort.time, cohort.event, cohort.reading.endpoint.unit, study_unit)
    rows = _study_rows(study, cohort, scale)
    return SecondCohort(replace(cohort, time=scale.convert(cohort.time)), rows, mapping, scale)


def _study_rows(study: Cohort, cohort: Cohort, scale: TimeScale) -> np.ndarray:
    """`cohort` is still in its own unit."""
    if scale.factor != 1:  # a converted time was probably rounded, so round the study's alike
        exact = (n for n in range(6) if np.allclose(cohort.time.round(n), cohort.time, 0, 1e-9))
        study = replace(study, time=np.round(study.time / scale.factor, next(exact, 12)))
    study = replace(study, predictors=study.predictors.iloc[:, :MOST_COMPARED])
    ids = cohort.ids if cohort.reading.choices.id else None
    rows = find_in_study(study, cohort.predictors, ids, (cohort.time, cohort.event))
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
    return Cohort(
        replace(cohort.reading, flow=(*cohort.reading.flow, step)),
        *(values[new] for values in (cohort.ids, cohort.time, cohort.event, cohort.other_event)),
        *(frame[new].reset_index(drop=True) for frame in (cohort.predictors, cohort.descriptors)),
    )


def check_supported(study: Cohort, second: SecondCohort, horizon: float) -> None:
    """Refuse a horizon that either cohort's follow-up cannot support, the shorter one first."""
    cohorts = {"second cohort": new_patients(second), "study": study}
    for name in sorted(cohorts, key=lambda name: latest_horizon(cohorts[name].time)):
        try:
            check_horizon(cohorts[name].time, cohorts[name].event, horizon, second.scale.unit)
        except InputError as error:
            raise InputError(
                f"In the {name}: {error} The horizon is in the study's time unit."
            ) from None


def validate(study: Study, second: SecondCohort, horizon: float) -> Validated:
    """Every new patient is predicted by the five fold models together."""
    check_supported(study.cohort, second, horizon)
    cohort, seed, unit = new_patients(second), study.settings.seed, second.scale.unit
    time, event = cohort.time, cohort.event
    times = np.union1d(study.methods[MAIN].curves.times, [horizon])
    curves = {
        name: Curves(times, study.methods[name].models.survival(cohort.predictors, times))
        for name in study.scores
    }
    risks = {name: 1 - own.at(horizon).astype(float) for name, own in curves.items()}
    external = {name: score_at(time, event, risks[name], horizon, seed=seed) for name in risks}

    own_map, risk = study.maps[MAIN], risks[MAIN]
    placed = np.sort(np.random.default_rng(seed).permutation(len(cohort))[:MOST_PLACED])
    models = study.methods[MAIN].models
    xy = own_map.place(models.embedding(cohort.predictors.iloc[placed], own_map.frames))

    study_profile = differences.profile(study.cohort)
    unfamiliar = differences.unfamiliar_values(cohort.predictors, cohort.reading.predictors)
    in_both = len(second.cohort) - len(cohort)
    notices = (
        second.scale.notice,
        endpoint_notice(study.cohort.reading, cohort.reading.endpoint, cohort.reading.choices),
        _overlap_notice(in_both),
        *_predictor_notices(cohort, unfamiliar),
        _size_notice(external[MAIN]),
        competing_caveat(cohort.reading.endpoint),
    )
    validation = Validation(
        consurv_validation_format=FORMAT,
        created=datetime.now(UTC).isoformat(timespec="microseconds"),
        reading=cohort.reading,
        mapping=second.mapping,
        unit=unit,
        horizon=float(horizon),
        in_both=in_both,
        notices=tuple(filter(None, notices)),
        study_profile=study_profile,
        profile=differences.profile(cohort, like=study_profile),
        standardised=differences.standardised_differences(
            study.cohort.predictors, cohort.predictors
        ),
        unfamiliar=tuple(unfamiliar[: differences.MOST_DESCRIBED]),
        internal=held_out_scores(study, horizon),
        external=external,
        verdict=verdict_text(compare(time, event, None, curves, horizon, seed)),
        risk_groups=aggregates.grid_curves(
            time, event, aggregates.risk_groups(risk), curves[MAIN], horizon, unit
        ),
        map=aggregates.binned_map(xy, risk[placed], own_map.xy),
    )
    return Validated(validation, cohort, curves, risk, placed, xy)


def endpoint_notice(study: Reading, outcome: Endpoint, choices: Choices) -> str | None:
    """Where a file's outcome goes by another name than the study's."""
    own, other = study.outcome.event_name, outcome.event_name
    if _UNNAMED in (own, other):  # all there is to go by is the column
        own, other = (c.event or c.event_date or _UNNAMED for c in (study.choices, choices))
    if own.casefold() == other.casefold():
        return None
    return (
        f"The endpoint is called {quoted(own)} in the study and {quoted(other)} in the file. "
        "The validation is valid only if both mean the same event."
    )


def _overlap_notice(in_both: int) -> str | None:
    if not in_both:
        return None
    return f"Left out because they are in the study too: {counted(in_both, 'patient')}."


def _predictor_notices(cohort: Cohort, unfamiliar: list[differences.Unfamiliar]) -> list[str]:
    """What is common enough to bend the result. Every case is counted in `unfamiliar`."""
    common = [one for one in unfamiliar if one.patients >= 0.2 * len(cohort)]
    unseen = [one.name for one in common if one.levels]
    outside = [one.name for one in common if not one.levels]
    known = cohort.predictors.count()
    cases = {
        "Many patients have levels of {} that the study never saw, which tell the model nothing. "
        "If these are other spellings of the study's levels, map them.": unseen,
        "Many patients have values of {} outside the study's range. Check that both files use "
        "the same units and codes.": outside,
        "No patient of the file has a value for {}.": list(known.index[known == 0]),
    }
    return [words.format(listed(map(quoted, names))) for words, names in cases.items() if names]


def _size_notice(scores: HorizonScores) -> str | None:
    if scores.events >= ENOUGH_EVENTS:
        return None
    return (
        f"The second cohort has fewer than {ENOUGH_EVENTS} events by the horizon, the usual "
        "minimum for a validation, so read the intervals and not the estimates."
    )

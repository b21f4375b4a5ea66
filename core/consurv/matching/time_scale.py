"""Putting a second cohort's times on the study's scale, so that no change of unit is missed."""

from dataclasses import dataclass

from consurv.cohort.endpoint.units import DAYS_IN
from consurv.cohort.names import unit_meant
from consurv.errors import InputError
from consurv.notices import Notice
from consurv.outcome import Outcome
from consurv.questions import Answer, Question
from consurv.study.model import Model
from consurv.study.origin import typical_times
from consurv.words import listed, number_in_words, quoted

# The closest two units, weeks and months, are 4.3 times apart. Real cohorts on one scale differ
# more in how long they were followed than in when their events came.
RATIOS = (3.0, 2.5)  # of follow-up, and of the events' times
_UNITS = tuple(map(Answer, ("days", "weeks", "months", "years")))


@dataclass(frozen=True)
class TimeScale:
    unit: str | None  # the study's, as far as it is known
    factor: float  # turns the file's times into that unit
    notices: tuple[Notice, ...]


def reconcile(
    study: Model, outcome: Outcome, file_unit: str | None, study_unit: str | None = None
) -> TimeScale:
    """`study_unit` is the user's word for a study that was trained without one.

    Raises a `Question`, for `unit` or `study_unit`, where one is unknown and the times differ.
    """
    own, said = study.reading.endpoint.unit, unit_meant(study_unit)
    if own and said and own != said:
        raise InputError(f"The study's times are in {own}, not in {said}. Leave its unit out.")
    unit = own or said
    if not (unit and file_unit):
        return _assumed_alike(study, outcome, file_unit, unit)

    factor, notices = 1.0, []
    if unit != file_unit:
        if not {unit, file_unit} <= DAYS_IN.keys():
            raise InputError(
                f"The study's times are in {quoted(unit)} and the file's in {quoted(file_unit)}. "
                f"Only {listed(DAYS_IN)} can be converted: put the file in the study's unit."
            )
        factor = DAYS_IN[file_unit] / DAYS_IN[unit]
        notices.append(
            f"The file's times were converted from {file_unit} to {unit}, the study's unit, in "
            "which the horizon is given too."
        )
    if _scales_differ(study, outcome.rescale(factor)):
        notices.append(
            f"Check the time unit: even in {unit}, the two cohorts' times are far apart "
            f"({_typical_times(study, outcome.rescale(factor))})."
        )
    return TimeScale(unit, factor, tuple(Notice("time unit", text) for text in notices))


def _assumed_alike(
    study: Model, outcome: Outcome, file_unit: str | None, unit: str | None
) -> TimeScale:
    if unit:
        known = f"The study's times are in {unit}, but the file states no time unit"
    elif file_unit:
        known = f"The file's times are in {file_unit}, but the study states no time unit"
    else:
        known = "Neither the study nor the file states a time unit"
    evidence = _typical_times(study, outcome)
    if not _scales_differ(study, outcome):
        notice = f"{known}. They are taken to share one, since their times are alike ({evidence})."
        return TimeScale(unit, 1.0, (Notice("time unit", notice),))
    doubt = f"{known}, and their times are far apart ({evidence})."
    if unit:
        raise Question(f"{doubt} What is the file's unit?", "unit", _UNITS)
    if file_unit:
        raise Question(f"{doubt} What is the study's unit?", "study_unit", _UNITS)
    raise Question(
        f"{doubt} Both units are needed, even if they are the same. First, what is the file's?",
        "unit",
        _UNITS,
    )


def _scales_differ(study: Model, outcome: Outcome) -> bool:
    return any(
        max(pair) > limit * min(pair)
        for pair, limit in zip(_landmarks(study, outcome), RATIOS, strict=False)
    )


def _landmarks(study: Model, outcome: Outcome) -> list[tuple[float, float]]:
    """The study's and the file's, to two digits: no patient's own time may stand in a report."""
    if study.origin is None:  # an old model file knows only its longest follow-up
        ends = study.longest_follow_up, outcome.time.max()
        return [(float(f"{ends[0]:.2g}"), float(f"{ends[1]:.2g}"))]
    pairs = zip(study.origin.typical_times, typical_times(outcome), strict=True)
    return [(own, other) for own, other in pairs if own is not None and other is not None]


def _typical_times(study: Model, outcome: Outcome) -> str:
    phrases = (
        f"{'9 in 10' if study.origin else 'all'} times are below about {{}} in the study and {{}} "
        "in the file",
        "half of the events come by about {} and {}",
    )
    return "; ".join(
        phrase.format(*map(number_in_words, pair))
        for phrase, pair in zip(phrases, _landmarks(study, outcome), strict=False)
    )

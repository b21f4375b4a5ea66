"""One patient's numbers in plain words, for the page and the printout. Nothing here is escaped."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from consurv.cohort.records import Cohort, Endpoint, Reading
from consurv.estimate import Estimate
from consurv.patient.batch import RiskTable
from consurv.patient.prognosis import Prognosis
from consurv.patient.records import Patient, Peers, Value
from consurv.present.axes import time_axis
from consurv.words import counted, duration, listed, quoted

MOST_COLUMNS_SHOWN = 30
UNNAMED = "the event"
NO_OTHER = "if no other event could occur"
ASSOCIATION = "This is association, not the effect of a treatment"


def event_name(reading: Reading) -> str:
    """The user's name for the event; failing that, the status that they chose, if it is words."""
    values = reading.choices.event_values
    worded = values and all(sum(map(str.isalpha, value)) > 5 for value in values)
    if reading.endpoint.event_name == UNNAMED and worded:
        return f"{UNNAMED} {listed(map(quoted, values), 'or')}"
    return reading.endpoint.event_name


def is_death(endpoint: Endpoint) -> bool:
    return endpoint.all_cause_death and not endpoint.other_events


def free_state(reading: Reading) -> str:
    """What a patient is until the event: "alive" only if that is death from any cause."""
    return "alive" if is_death(reading.endpoint) else f"free of {event_name(reading)}"


def proviso(endpoint: Endpoint) -> str:
    return f", {NO_OTHER}" if endpoint.other_events else ""


def when(case: Prognosis) -> str:
    return duration(case.time, case.study.cohort.reading.endpoint.unit)


def free_of_100(risk: float) -> int:
    # From the rounded risk, so that the two counts always make 100.
    return 100 - round(100 * risk)


def percent(share: float) -> str:
    """Whole percents, which never claim certainty."""
    if math.isnan(share):
        return "–"
    return {0: "<1%", 100: ">99%"}.get(round(100 * share), f"{round(100 * share)}%")


def value_text(value: Value) -> str:
    if value is None or isinstance(value, str):
        return "unknown" if value is None else value
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.5g}"


def headline(case: Prognosis) -> str:
    reading, free = case.study.cohort.reading, free_of_100(case.risk)
    many = {0: "fewer than 1 is", 1: "about 1 is", 100: "more than 99 are"}
    return (
        f"Of 100 patients like this one, {many.get(free, f'about {free} are')} expected to be "
        f"{free_state(reading)} at {when(case)}{proviso(reading.endpoint)}."
    )


def icon_labels(case: Prognosis) -> tuple[str, str]:
    reading, free = case.study.cohort.reading, free_of_100(case.risk)
    struck = "died" if is_death(reading.endpoint) else f"with {event_name(reading)}"
    caveat = proviso(reading.endpoint)
    return f"{free} {free_state(reading)}{caveat}", f"{100 - free} {struck}"


def risk_sentence(case: Prognosis) -> str:
    reading = case.study.cohort.reading
    return (
        f"The predicted risk of {event_name(reading)} by {when(case)} is {percent(case.risk)}; "
        f"the cohort's average is {percent(case.baseline)}{proviso(reading.endpoint)}."
    )


def spread_sentence(case: Prognosis) -> str:
    low, high = (percent(float(end)) for end in case.curve.spread(case.time))
    return (
        f"The {len(case.curve.members)} networks behind this prediction give risks from {low} to "
        f"{high}. That shows how far they disagree; it is not a confidence interval."
    )


def check_sentence(case: Prognosis) -> str:
    group = case.of_similar_risk
    low, high = percent(group.predicted.min()), percent(group.predicted.max())
    given = low if low == high else f"{low} to {high}, on average {percent(group.predicted.mean())}"
    start = (
        f"In the {counted(len(group.rows), 'held-out patient')} given the closest risks ({given}), "
    )
    return start + _observed(case, group)


def neighbours_sentence(case: Prognosis) -> str:
    group = case.neighbours
    start = f"In the {counted(len(group.rows), 'other patient')} nearest in the embedding, "
    return start + _observed(case, group)


def competing_sentence(case: Prognosis) -> str | None:
    """What really happened to patients like this one, other events included."""
    reading, group = case.study.cohort.reading, case.competing
    if group is None:
        return None
    others = listed(map(quoted, reading.endpoint.other_events), "or")
    start = (
        f"Other events do occur, and {others} was counted as censored. In the "
        f"{counted(group.patients, 'patient')} closest in predicted risk and in proneness to other "
        "events,"
    )
    if group.event.value is None or group.other_event.value is None:
        return f"{start} nobody was followed for {when(case)}."
    struck, other = round(100 * group.event.value), round(100 * group.other_event.value)
    return (
        f"{start} the observed Aalen-Johansen risk is {_estimate(group.event)}: of 100, {struck} "
        f"had {event_name(reading)} by {when(case)}, {other} had another event first, and "
        f"{max(100 - struck - other, 0)} had neither."
    )


def median_sentence(case: Prognosis) -> str:
    reading, end = case.study.cohort.reading, case.population.end
    median, unit = case.curve.median(end), reading.endpoint.unit
    if median is None:
        return f"The median is not reached within the {rough(end, unit)} that the study covers."
    return (
        f"Median: half of patients like this one are expected to be {free_state(reading)} at "
        f"{rough(median, unit)}{proviso(reading.endpoint)}."
    )


def unknown_sentence(patient: Patient) -> str | None:
    unknown = patient.unknown
    if not unknown:
        return None
    return (
        f"Unknown: {listed(unknown, most=4)} "
        f"({len(unknown):,} of {counted(patient.values.shape[1], 'predictor')}). "
        "The model reads an unknown value as it read the cohort's blanks in that column, or as "
        "average where there were none."
    )


def what_if_sentence(case: Prognosis, changes: Mapping[str, Value], risk: float) -> str:
    values = listed(f"{name} = {value_text(value)}" for name, value in changes.items())
    return (
        f"With {values}, the predicted risk by {when(case)} is {percent(risk)} instead of "
        f"{percent(case.risk)}{proviso(case.study.cohort.reading.endpoint)}."
    )


def status(cohort: Cohort, row: int) -> str:
    if cohort.outcome.event[row]:
        return event_name(cohort.reading)
    return "another event" if cohort.other_event[row] else "censored"


def recorded_sentence(case: Prognosis) -> str:
    cohort, row = case.study.cohort, case.patient.row or 0
    time = duration(cohort.outcome.time[row], cohort.reading.endpoint.unit)
    return f"Recorded outcome, which their model never saw: {status(cohort, row)} at {time}."


def source_sentence(case: Prognosis) -> str:
    if case.patient.row is None:
        return "A new patient: the prediction is the average of the study's five models."
    return "A patient of the cohort, predicted by the model that was trained without them."


def times_table(case: Prognosis, times: Sequence[float]) -> pd.DataFrame:
    reading, cohort = case.study.cohort.reading, case.population.observed
    free = "Alive" if is_death(reading.endpoint) else "Event-free"
    rows = []
    for time in times:
        risk, (low, high) = float(case.curve.risk(time)), case.curve.spread(time)
        row = [duration(time, reading.endpoint.unit), "–", "–", "past the longest follow-up", "–"]
        if not math.isnan(risk):
            spread = f"{percent(float(low))} to {percent(float(high))}"
            row[1:] = percent(1 - risk), percent(risk), spread, percent(float(cohort.at(time)))
            row[0] += " (few followed)" * (time > case.population.end)
        rows.append(row)
    return pd.DataFrame(rows, columns=["Time", free, "Risk", "Networks' range", "Cohort's risk"])


def similar_table(case: Prognosis) -> pd.DataFrame:
    """The similar patients, the nearest first, with the values that matter most here."""
    cohort, rows = case.study.cohort, case.neighbours.rows
    people = pd.DataFrame(
        {
            "Patient": cohort.ids[rows],
            f"Follow-up ({cohort.reading.endpoint.unit or 'time'})": cohort.outcome.time[rows],
            "Outcome": [status(cohort, row) for row in rows],
            "Held-out risk": case.neighbours.predicted.round(3),
        }
    )
    values = cohort.predictors.iloc[rows][case.effects.index[:MOST_COLUMNS_SHOWN]]
    return people.join(values.reset_index(drop=True), rsuffix=" (predictor)")


def file_summary(predictions: RiskTable) -> list[str]:
    endpoint = predictions.endpoint
    unit = endpoint.unit or "the unit of the study's file"
    lines = [
        f"Risks of {endpoint.event_name} for {counted(len(predictions.table), 'row')}"
        f"{proviso(endpoint)}. Times are in {unit}."
    ]
    if predictions.in_study is None:
        lines.append("A model file cannot recognise the study's patients, so all count as new.")
    elif predictions.in_study:
        lines.append(f"In the study, and so given their held-out risk: {predictions.in_study:,}.")
    if predictions.flagged:
        lines.append(f"With values unlike the study's: {predictions.flagged:,}. See “flags”.")
    return lines + [sentence(note) for note in predictions.notes]


def sentence(phrase: str) -> str:
    return f"{phrase[0].upper()}{phrase[1:]}."


def rough(time: float, unit: str | None) -> str:
    """A predicted time, with no more digits than it deserves."""
    axis = time_axis(unit, time)
    scaled = axis.scale(time)
    return duration(float(f"{scaled:.2g}") if scaled < 100 else round(scaled), axis.unit)


def _observed(case: Prognosis, group: Peers) -> str:
    if group.observed.value is None:
        return f"nobody was followed for {when(case)}, so no risk could be observed."
    caveat = proviso(case.study.cohort.reading.endpoint)
    return f"the observed risk by {when(case)} was {_estimate(group.observed)}{caveat}."


def _estimate(risk: Estimate) -> str:
    if risk.low is None or risk.high is None:
        return f"{risk.value:.0%} ({risk.reason})"
    return f"{risk.value:.0%} (95% interval {risk.low:.0%} to {risk.high:.0%})"

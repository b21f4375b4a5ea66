"""A prognosis in words and tables, for the page and the printout. Nothing is escaped."""

import math
from collections.abc import Sequence

import pandas as pd

from consurv.cohort.records import Cohort
from consurv.estimate import Estimate
from consurv.methods import MAIN
from consurv.patient.batch import RiskTable
from consurv.patient.blanks import percent
from consurv.patient.peers import Peers
from consurv.patient.prognosis import Prognosis, WhatIf
from consurv.present.axes import time_axis
from consurv.present.risk import NO_OTHER, Wording, event_name, of_100, value_text, wording_of
from consurv.study.records import Study
from consurv.words import counted, duration, listed

MOST_COLUMNS_SHOWN = 30


def wording(case: Prognosis) -> Wording:
    return wording_of(case.model.reading)


def when(case: Prognosis) -> str:
    return duration(case.time, case.endpoint.unit)


def counts(case: Prognosis, time: float, other: WhatIf | None = None) -> dict[str, int]:
    curve = (other or case).curve
    competing = float(curve.competing_risk(time)) if case.endpoint.competing_name else None
    return of_100(float(curve.risk(time)), competing)


def headline(case: Prognosis) -> str:
    return wording(case).headline(counts(case, case.time), when(case))


def icon_labels(case: Prognosis) -> dict[str, str]:
    """The key to the hundred figures, by their kind."""
    return {kind: wording(case).say(kind, count=n) for kind, n in counts(case, case.time).items()}


def risk_sentence(case: Prognosis) -> str:
    own = wording(case).say("risk", when=when(case), risk=percent(case.risk))
    return f"{own} In the whole cohort, the observed risk was {_cohort_risk(case, case.time)}."


def spread_sentence(case: Prognosis) -> str | None:
    if case.curve.members is None:
        return None
    low, high = (percent(float(end)) for end in case.curve.spread(case.time))
    return (
        f"The {len(case.curve.members)} networks behind this prediction give risks from {low} to "
        f"{high}. That is not a confidence interval: they learnt from the same patients, so the "
        "true uncertainty is wider."
    )


def check_sentence(case: Prognosis) -> str:
    group = case.of_similar_risk
    low, high = percent(group.predicted.min()), percent(group.predicted.max())
    given = low if low == high else f"{low} to {high}, on average {percent(group.predicted.mean())}"
    start = (
        f"In the {counted(len(group.rows), 'held-out patient')} given the closest risks ({given}), "
    )
    return start + _observed(case, group)


def neighbours_sentence(case: Prognosis, group: Peers) -> str:
    start = f"In the {counted(len(group.rows), 'other patient')} nearest in ConSurv's embedding, "
    apart = case.study.cohort.group is not None and case.patient.row is not None
    return start + _observed(case, group) + " This patient's own group is left out." * apart


def median_sentence(case: Prognosis) -> str:
    end, unit, terms = case.population.end, case.endpoint.unit, wording(case).terms
    median = case.curve.median(end)
    if median is None:
        return f"The median is not reached within the {rough(end, unit)} that the study covers."
    state = terms["free_title"].lower() if case.endpoint.competing_name else terms["state"]
    return (
        f"Median: half of patients like this one are expected to be {state} at "
        f"{rough(median, unit)}{terms['proviso']}."
    )


def unknown_sentence(case: Prognosis) -> str | None:
    unknown, total = case.patient.unknown, counted(case.patient.values.shape[1], "predictor")
    gaps = {"names": listed(unknown, most=4), "count": f"{len(unknown):,}", "total": total}
    return wording(case).say("unknown", **gaps) if unknown else None


def what_if_sentence(case: Prognosis, other: WhatIf) -> str:
    return wording(case).say(
        "what_if",
        changes=listed(f"{name} = {value_text(value)}" for name, value in other.changes.items()),
        when=when(case),
        changed=percent(float(other.curve.risk(case.time))),
        risk=percent(case.risk),
        changed_competing=percent(counts(case, case.time, other).get("competing", 0) / 100),
        competing=percent(counts(case, case.time).get("competing", 0) / 100),
    )


def status(cohort: Cohort, row: int) -> str:
    if cohort.outcome.censored[row]:
        return "another event" if cohort.other_event[row] else "censored"
    competing = cohort.reading.endpoint.competing_name
    return competing if competing and cohort.outcome.competing[row] else event_name(cohort.reading)


def recorded_sentence(case: Prognosis) -> str:
    cohort, row = case.study.cohort, case.patient.row or 0
    time = duration(cohort.outcome.time[row], case.endpoint.unit)
    return f"Recorded outcome, which their model never saw: {status(cohort, row)} at {time}."


def source_sentence(case: Prognosis) -> str:
    method = case.model.method
    if case.patient.row is not None:
        return f"A patient of the cohort, predicted by the {method} model trained without them."
    if case.model.whole:
        return f"A new patient, predicted by the {method} model of the whole cohort."
    return f"A new patient: the prediction is the average of the study's five {method} models."


def reasons_caption(case: Prognosis) -> str:
    rivalry = (
        f" A value can also lower this risk by making {case.endpoint.competing_name} likelier to "
        "come first."
    )
    return (
        "How many percentage points each value adds to the average prediction, or takes from it "
        "(Shapley values). They explain the model's prediction, not the disease."
        + rivalry
        * bool(case.endpoint.competing_name)
    )


def cox_sentence(study: Study) -> str:
    """For a study in which a Cox model clearly won."""
    comparison = study.comparison
    deeds = "ranked patients better", "had a smaller prediction error"
    how = listed(
        deed
        for deed, verdict in zip(deeds, comparison.verdicts, strict=True)
        if (verdict.finding, verdict.reference) == ("worse", comparison.better_cox)
    )
    return f"In held-out patients, {comparison.better_cox} clearly {how} than {MAIN}."


def times_table(case: Prognosis, times: Sequence[float]) -> pd.DataFrame:
    titles = wording(case).headings
    spread = ["Networks' range"] * (case.curve.members is not None)
    rows = []
    for time in times:
        row = {"Time": duration(time, case.endpoint.unit)}
        if math.isnan(case.curve.risk(time)):
            row["Time"] += " (past the follow-up)"
        else:
            row["Time"] += " (few followed)" * (time > case.population.end)
            row |= {titles[kind]: percent(n / 100) for kind, n in counts(case, time).items()}
            ends = dict.fromkeys(percent(float(end)) for end in case.curve.spread(time))
            row["Networks' range"] = " to ".join(ends)
            row["Cohort's risk"] = _cohort_risk(case, time)
        rows.append(row)
    columns = ["Time", *titles.values(), *spread, "Cohort's risk"]
    return pd.DataFrame(rows, columns=columns, dtype=object).fillna("–")


def times_caption(case: Prognosis) -> str:
    proviso = f" Every figure here holds only {NO_OTHER}." * bool(case.endpoint.other_events)
    return f"{wording(case).say('table')} The cohort's risk is the one observed.{proviso}"


def similar_table(case: Prognosis, near: Peers) -> pd.DataFrame:
    """The similar patients, the nearest first, with the values that matter most here."""
    cohort, rows = case.study.cohort, near.rows
    people = pd.DataFrame(
        {
            "Patient": cohort.ids[rows],
            f"Follow-up ({case.endpoint.unit or 'time'})": cohort.outcome.time[rows],
            "Outcome": [status(cohort, row) for row in rows],
            "Held-out risk": near.predicted.round(3),
        }
    )
    values = cohort.predictors.iloc[rows][case.effects.index[:MOST_COLUMNS_SHOWN]]
    return people.join(values.reset_index(drop=True), rsuffix=" (predictor)")


def patient_values(case: Prognosis, most: int) -> dict[str, str]:
    """All of them in the file's order or, of too many, those that matter most here."""
    names = case.patient.values.columns
    names = names if len(names) <= most else case.effects.index[:most]
    return {name: value_text(case.patient.value(name)) for name in names}


def file_summary(risks: RiskTable) -> list[str]:
    endpoint, terms = risks.model.reading.endpoint, wording_of(risks.model.reading).terms
    lines = [
        f"Risks of {terms['event_name']} for {counted(len(risks.table), 'row')}{terms['proviso']}, "
        f"by {risks.model.method}. Times are in {endpoint.unit or 'the unit of the study'}."
    ]
    if endpoint.competing_name:
        lines.append(f"The competing risk is that of {endpoint.competing_name}.")
    if risks.in_study is None:
        lines.append("A model file cannot recognise the study's patients, so all count as new.")
    elif risks.in_study:
        lines.append(f"In the study, and so given their held-out risk: {risks.in_study:,}.")
    if risks.flagged:
        lines.append(
            f"With values unlike the study's, or blanks that matter: {risks.flagged:,}. "
            "See “flags”."
        )
    return lines + [f"{note[0].upper()}{note[1:]}." for note in risks.notes]


def rough(time: float, unit: str | None) -> str:
    """A predicted time, with no more digits than it deserves."""
    axis = time_axis(unit, time)
    scaled = axis.scale(time)
    return duration(float(f"{scaled:.2g}") if scaled < 100 else round(scaled), axis.unit)


def _cohort_risk(case: Prognosis, time: float) -> str:
    return percent(float(case.population.observed.at(time)))


def _observed(case: Prognosis, group: Peers) -> str:
    if group.observed.value is None:
        return f"nobody was followed for {when(case)}, so no risk could be observed."
    proviso = wording(case).terms["proviso"]
    return f"the observed risk by {when(case)} was {_estimate(group.observed)}{proviso}."


def _estimate(risk: Estimate) -> str:
    if risk.low is None or risk.high is None:
        return f"{risk.value:.0%} ({risk.reason})"
    return f"{risk.value:.0%} (95% interval {risk.low:.0%} to {risk.high:.0%})"

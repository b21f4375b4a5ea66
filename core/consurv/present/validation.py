"""A validation in sentences and tables, the same for the page, the command and the report."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from consurv.cohort.filters import in_words
from consurv.cohort.records import Choices
from consurv.evaluation.measures import MEASURES
from consurv.evaluation.scores import HorizonScores
from consurv.matching.mapping import mapping_options
from consurv.notices import Notice
from consurv.present.cohort import as_options, patient_flow
from consurv.present.cohort_tables import profile_table, shares
from consurv.present.methods import method_table
from consurv.present.scores import (
    competing_note,
    curves_json,
    measure_table,
    on_average,
    scores_json,
)
from consurv.validation.external import Validation
from consurv.validation.other_model import ScoredColumn
from consurv.validation.updating import Update
from consurv.words import counted, duration, listed, number_in_words, quoted

REPLACED = "This replaces the earlier result for the same patients, endpoint and horizon."


@dataclass(frozen=True, eq=False)
class ValidationAccount:
    title: str
    when: str  # the horizon in words
    size: str
    finding: str
    verdict: str  # against Cox; empty for a model file
    methods: pd.DataFrame | None  # the figures that the verdict quotes
    notices: tuple[Notice, ...]
    flow: pd.DataFrame
    differences: pd.DataFrame
    unfamiliar: pd.DataFrame
    measures: list[pd.DataFrame]  # one a method, internal beside external


def describe_validation(validation: Validation, *, private: bool = False) -> ValidationAccount:
    """`private` leaves out what could single out a patient."""
    scores, when = validation.scores, duration(validation.horizon, validation.unit)
    finding = on_average(scores, when, validation.event_name, validation.method)
    if scores.harrell_c.value is not None:
        name, own = MEASURES["harrell_c"].by(when).name, validation.internal.get(validation.method)
        against = f", against {own.harrell_c.text()} in the study" if own else ""
        finding += f" It ranks these patients with a {name} of {scores.harrell_c.text()}{against}."
    both = {"Study": validation.study_profile, "Second cohort": validation.profile}
    profiles = {name: profile for name, profile in both.items() if profile}
    return ValidationAccount(
        title=validation_title(validation),
        when=when,
        size=size_in_words(scores, when),
        finding=finding,
        verdict=validation.verdict and f"In the second cohort: {validation.verdict}",
        methods=method_table(validation.comparison) if validation.comparison else None,
        notices=validation.notices,
        flow=patient_flow(validation.reading),
        differences=profile_table(
            profiles, validation.unit, validation.standardised, private=private
        ),
        unfamiliar=_unfamiliar_table(validation, private),
        measures=[
            measure_table(internal_and_external(validation, name), when)
            for name in validation.external
        ],
    )


def size_in_words(scores: HorizonScores, when: str) -> str:
    counts = [counted(scores.events, "event")]
    if scores.competing_events:
        counts.append(counted(scores.competing_events, "competing event"))
    return f"{counted(scores.patients, 'patient')}, {listed(counts)} by {when}"


def validation_title(result: Validation | Update) -> str:
    reading = result.reading
    facts = [
        reading.file_name,
        in_words(reading.choices.where),
        reading.endpoint.event_name != result.event_name and _event_rule(reading.choices),
        f"at {duration(result.horizon, result.unit)}",
    ]
    return ", ".join(fact for fact in facts if fact)


def _event_rule(choices: Choices) -> str:
    """It tells two endpoints of one file apart."""
    if not choices.event:
        return choices.event_date or choices.event_time or ""
    return f"{choices.event} = {listed(choices.event_values, 'or')}"


def internal_and_external(validation: Validation, *names: str) -> dict[str, HorizonScores]:
    """Columns for `measure_table`."""
    return {
        f"{name}, {place}": scores[name]
        for name in names
        for place, scores in (("internal", validation.internal), ("external", validation.external))
        if name in scores
    }


def as_text(*parts: pd.DataFrame | str | None) -> str:
    """Tables and sentences for a terminal. Empty ones are left out."""
    given = (part for part in parts if part is not None and len(part))
    return "\n\n".join(p if isinstance(p, str) else p.to_string(index=False) for p in given)


def validation_text(validation: Validation) -> str:
    one = describe_validation(validation)
    tables = one.flow, one.differences, one.unfamiliar, *one.measures, one.methods
    return as_text(*tables, competing_note(validation.scores, one.when), one.finding, one.verdict)


def scored_findings(scored: ScoredColumn) -> list[str]:
    when = duration(scored.scores.horizon, scored.endpoint.unit)
    return [
        on_average(scores, when, scored.endpoint.event_name, name if ours else quoted(name))
        for ours, (name, scores) in enumerate(scored.models.items())
    ]


def scored_text(scored: ScoredColumn) -> str:
    when = duration(scored.scores.horizon, scored.endpoint.unit)
    return as_text(
        *scored_findings(scored),
        f"{size_in_words(scored.scores, when)}. With 95% intervals:",
        measure_table(scored.models if scored.beside else {"Estimate": scored.scores}, when),
        competing_note(scored.scores, when),
    )


def scored_json(scored: ScoredColumn) -> dict[str, Any]:
    return {
        **scores_json(scored.scores),
        "unit": scored.endpoint.unit,
        "notices": [notice.text for notice in scored.notices],
        "beside": {scored.beside[0]: scores_json(scored.beside[1])} if scored.beside else {},
        **curves_json(scored.scores),
    }


def validation_json(validation: Validation) -> dict[str, Any]:
    return {
        **scores_json(validation.scores),
        "unit": validation.unit,
        "events": validation.profile.events,
        "in_both": validation.in_both,
        "left_out": {step.reason: step.rows for step in validation.reading.flow},
        "notices": [notice.text for notice in validation.notices],
        "unfamiliar": [asdict(one) for one in validation.unfamiliar],
        "verdict": validation.verdict,
        "external": {name: scores_json(scores) for name, scores in validation.external.items()},
        "internal": {name: scores_json(scores) for name, scores in validation.internal.items()},
        **curves_json(validation.scores),
    }


def validation_options(result: Validation | Update) -> list[str]:
    """The command-line arguments that repeat it, not yet quoted for a shell."""
    arguments = [*as_options(result.reading.choices), "--at", repr(result.horizon)]
    arguments += mapping_options(result.mapping)
    return arguments + (["--study-unit", result.unit] if result.unit else [])


def _unfamiliar_table(validation: Validation, private: bool) -> pd.DataFrame:
    """The second cohort's unseen levels and numbers out of range."""
    ranges = {one.name: (one.low, one.high) for one in validation.reading.predictors}
    rows = []
    for one in validation.unfamiliar:
        if one.levels:
            what, detail = "Levels unseen in the study", listed(map(quoted, one.levels))
        else:
            span = (number_in_words(end) for end in ranges[one.name] if end is not None)
            what, detail = "Outside the study's range", " to ".join(span)
        patients = shares([one.patients], validation.profile.patients, private)[0]
        rows.append((one.name, what if private else f"{what}: {detail}", patients))
    return pd.DataFrame(rows, columns=["Predictor", "What is new", "Patients"])

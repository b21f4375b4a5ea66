"""`consurv inspect`: how a file is read."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import consurv
from consurv_dashboard.commands.outcome_options import outcome_options
from consurv_dashboard.commands.output import FILE, json_option

if TYPE_CHECKING:
    from consurv.cohort.records import Choices, Cohort

_MOST_LISTED = 200


@click.command("inspect")
@click.argument("file", type=FILE)
@outcome_options
@json_option
def command(file: Path, choices: Choices, as_json: bool) -> None:
    """Say how FILE is read: its patients, outcome and predictors."""
    cohort = consurv.read_cohort(file, choices)
    click.echo(json.dumps(_summary(cohort), indent=2) if as_json else _account(cohort))


def _summary(cohort: Cohort) -> dict[str, Any]:
    from consurv.cohort.origin import from_origin
    from consurv.observed import median_follow_up, observed_risk
    from consurv.present.cohort import as_options, notices, read_back

    reading, origin = cohort.reading, from_origin(cohort)
    delayed = {"median_from_origin": origin and origin.curve.median}
    return {
        "rows": reading.rows,
        "patients": len(cohort),
        "events": cohort.outcome.events,
        "competing_events": int(cohort.outcome.competing.sum()),
        "groups": None if cohort.group is None else int(cohort.group.max()) + 1,
        **(delayed if reading.endpoint.entry else {}),
        "median": observed_risk(cohort.outcome).median,
        "median_follow_up": median_follow_up(cohort.outcome),
        "unit": reading.endpoint.unit,
        "summary": read_back(cohort),
        "outcome": asdict(reading.endpoint),
        "predictors": [predictor.name for predictor in reading.predictors],
        "categories": {p.name: p.levels for p in reading.predictors if p.kind == "category"},
        "blanks": cohort.predictors.isna().sum().to_dict(),
        "excluded": reading.excluded,
        "left_out": {step.reason: step.rows for step in reading.flow},
        "counted": {step.reason: step.rows for step in reading.counted},
        "notes": reading.notes,
        "warnings": [notice.text for notice in notices(cohort) if notice.serious],
        "options": as_options(reading.choices),
    }


def _account(cohort: Cohort) -> str:
    from consurv.present.cohort import notices, origin_in_words, patient_flow, read_back
    from consurv.words import listed

    reading = cohort.reading
    by_reason: dict[str, list[str]] = {}
    for name, reason in reading.excluded.items():
        by_reason.setdefault(reason, []).append(name)
    sentences = read_back(cohort), reading.endpoint.definition, origin_in_words(cohort)
    lines = [*filter(None, sentences), ""]
    lines += [f"{rows:>9,}  {step}" for step, rows in patient_flow(reading).to_numpy()]
    used = listed((predictor.name for predictor in reading.predictors), most=_MOST_LISTED)
    lines += ["", f"Predictors ({len(reading.predictors):,}): {used or 'none'}"]
    lines += ["", "Left out (--include puts a column back):"]
    lines += [f"  {listed(names, most=_MOST_LISTED)}: {why}" for why, names in by_reason.items()]
    lines += [f"\n{text}" for text in (*reading.notes, *notices(cohort))]
    # A name from the file must not steer the terminal.
    return "".join(c if c.isprintable() or c == "\n" else " " for c in "\n".join(lines))

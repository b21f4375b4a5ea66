"""`consurv validate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from consurv.errors import InputError
from consurv.failures import describe
from consurv.methods import MAIN
from consurv_dashboard.commands.outcome_options import as_options, outcome_options
from consurv_dashboard.commands.output import FILE, STUDY, json_option

if TYPE_CHECKING:
    from consurv.cohort.records import Choices
    from consurv.matching.columns import Mapping
    from consurv.validation.external import Validation


@click.command("validate")
@click.argument("folder", metavar="STUDY", type=STUDY)
@click.argument("file", type=FILE)
@click.option(
    "--at",
    "horizon",
    type=float,
    metavar="T",
    help="Horizon, in the study's unit. Default: the study's horizon.",
)
@click.option(
    "--map",
    "columns",
    multiple=True,
    metavar="COL=COL",
    help="A predictor of the study, and its column in FILE. Repeatable.",
)
@click.option(
    "--map-level",
    "levels",
    multiple=True,
    nargs=3,
    metavar="COL VALUE LEVEL",
    help="For the study's predictor COL, read FILE's VALUE as the study's LEVEL. Repeatable.",
)
@click.option("--study-unit", metavar="U", help="The study's time unit, if it has none.")
@click.option("--no-save", is_flag=True, help="Do not keep the result for the study's report.")
@outcome_options
@json_option
def command(
    folder: Path,
    file: Path,
    horizon: float | None,
    columns: tuple[str, ...],
    levels: tuple[tuple[str, str, str], ...],
    study_unit: str | None,
    no_save: bool,
    choices: "Choices",
    as_json: bool,
) -> None:
    """Try STUDY on the second cohort in FILE. Nothing is refitted."""
    from consurv.cohort.table import read_table
    from consurv.matching.columns import match_columns
    from consurv.present.cohort import caveats
    from consurv.study.store import load_study
    from consurv.validation.external import match_second_cohort, validate
    from consurv.validation.store import save_validation
    from consurv.words import listed, quoted

    table, study = read_table(file, sheet=choices.sheet), load_study(folder)
    reading = study.cohort.reading
    mapping = _mapping(columns, levels, {predictor.name for predictor in reading.predictors})
    sources = match_columns(table, reading, mapping)
    if lacking := [mapping.columns.get(name, name) for name in sources if not sources[name]]:
        raise InputError(
            f"The file has no column {listed(map(quoted, lacking), 'or')}, which the model needs. "
            "If it goes by another name, give --map STUDY_COLUMN=FILE_COLUMN. If it was not "
            "recorded, add it as a blank column."
        )
    second = match_second_cohort(study.cohort, table, choices, mapping, study_unit)
    validation = validate(study, second, study.horizon if horizon is None else horizon).validation
    read = validation.reading
    lines = (read.outcome.definition, *read.notes, *validation.notices, *caveats(reading))
    click.echo("\n".join(dict.fromkeys(lines)), err=True)
    if not no_save:
        try:
            save_validation(validation, folder, study.id)
        except OSError as error:
            click.echo(f"The result is not kept for the report. {describe(error)}", err=True)
    if as_json:
        click.echo(json.dumps(_summary(validation) | {"caveats": caveats(reading)}, indent=2))
    else:
        click.echo(_text(validation, reading.endpoint.event_name))


def validation_options(validation: "Validation", study_has_unit: bool) -> list[str]:
    """The command-line arguments that repeat a validation, not yet quoted for a shell."""
    arguments = [*as_options(validation.reading.choices), "--at", repr(validation.horizon)]
    for name, column in validation.mapping.columns.items():
        arguments += ["--map", f"{name}={column}"]
    for name, levels in validation.mapping.levels.items():
        for value, level in levels.items():
            arguments += ["--map-level", name, value, level]
    if validation.unit and not study_has_unit:
        arguments += ["--study-unit", validation.unit]
    return arguments


def _mapping(
    columns: tuple[str, ...], levels: tuple[tuple[str, str, str], ...], predictors: set[str]
) -> "Mapping":
    from consurv.matching.columns import Mapping

    mapping = Mapping()
    for text in columns:
        # A name may itself hold "=", and the study's name may stand on either side.
        pairs = [(text[:i].strip(), text[i + 1 :].strip()) for i, c in enumerate(text) if c == "="]
        if not pairs:
            raise click.BadParameter(
                f"write {text!r} as STUDY_COLUMN=FILE_COLUMN.", param_hint="--map"
            )
        either_way = [*pairs, *((right, left) for left, right in pairs)]
        name, column = next((pair for pair in either_way if pair[0] in predictors), pairs[0])
        mapping.columns[name] = column
    for name, value, level in levels:
        mapping.levels.setdefault(name, {})[value] = level
    return mapping


def _summary(validation: "Validation") -> dict[str, Any]:
    from consurv.present.scores import curves_json, scores_json

    return {
        **scores_json(validation.external[MAIN]),
        "unit": validation.unit,
        "events": validation.profile.events,
        "in_both": validation.in_both,
        "left_out": {step.reason: step.rows for step in validation.reading.flow},
        "notices": validation.notices,
        "unfamiliar": [asdict(one) for one in validation.unfamiliar],
        "verdict": validation.verdict,
        "external": {name: scores_json(scores) for name, scores in validation.external.items()},
        "internal": {name: scores_json(scores) for name, scores in validation.internal.items()},
        **curves_json(validation.external[MAIN]),
    }


def _text(validation: "Validation", event_name: str) -> str:
    from consurv.present.cohort import patient_flow
    from consurv.present.cohort_tables import difference_table, unfamiliar_table
    from consurv.present.scores import internal_and_external, measure_table, on_average
    from consurv.words import duration

    when = duration(validation.horizon, validation.unit)
    tables = [
        patient_flow(validation.reading),
        difference_table(validation),
        unfamiliar_table(validation),
        *(
            measure_table(internal_and_external(validation, name), short=True)
            for name in validation.external
        ),
    ]
    return "\n\n".join(
        [
            *(table.to_string(index=False) for table in tables if len(table)),
            on_average(validation.external[MAIN], when, event_name),
            f"In the second cohort: {validation.verdict}",
        ]
    )

"""`consurv validate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

import consurv
from consurv.failures import describe
from consurv_dashboard.commands.outcome_options import outcome_options
from consurv_dashboard.commands.output import FILE, STUDY, json_option

if TYPE_CHECKING:
    from consurv.cohort.records import Choices
    from consurv.matching.columns import Mapping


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
    from consurv.present.validation import validation_json, validation_text
    from consurv.study.store import load_study
    from consurv.validation.store import save_validation

    table, study = read_table(file, sheet=choices.sheet), load_study(folder)
    reading = study.cohort.reading
    mapping = _mapping(columns, levels, {predictor.name for predictor in reading.predictors})
    validation = consurv.validate(
        study, table, horizon, choices=choices, mapping=mapping, study_unit=study_unit
    )
    read = validation.reading
    click.echo(
        "\n".join(map(str, (read.endpoint.definition, *read.notes, *validation.notices))), err=True
    )
    if not no_save:
        try:
            save_validation(validation, folder, study.id)
        except OSError as error:
            click.echo(f"The result is not kept for the report. {describe(error)}", err=True)
    if as_json:
        caveats = [notice.text for notice in study.notices]
        click.echo(json.dumps(validation_json(validation) | {"caveats": caveats}, indent=2))
    else:
        click.echo(validation_text(validation))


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

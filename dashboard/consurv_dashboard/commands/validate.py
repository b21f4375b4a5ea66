"""`consurv validate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import consurv
from consurv_dashboard.commands.matching_options import (
    horizon_option,
    matching_options,
    no_save_option,
    study_unit_option,
)
from consurv_dashboard.commands.outcome_options import outcome_options
from consurv_dashboard.commands.output import FILE, STUDY, echo_notices, json_option, method_option

if TYPE_CHECKING:
    from consurv.cohort.records import Choices


@click.command("validate")
@click.argument("source", metavar="STUDY_OR_MODEL", type=STUDY)
@click.argument("file", type=FILE, required=False)
@click.option(
    "--leave-out",
    metavar="COL",
    help="In place of FILE: refit without each centre in this column of the study, or without "
    "the latest third by a year or date.",
)
@horizon_option
@method_option
@matching_options
@study_unit_option
@no_save_option
@outcome_options
@json_option
def command(
    source: Path,
    file: Path | None,
    leave_out: str | None,
    horizon: float | None,
    method: str | None,
    matching: dict[str, Any],
    study_unit: str | None,
    no_save: bool,
    choices: Choices,
    as_json: bool,
) -> None:
    """Try a study or a model file on the second cohort in FILE, or leave out centres."""
    from consurv.cohort.records import Choices
    from consurv.present.centres import centres_json, centres_text
    from consurv.present.validation import validation_json, validation_text

    if leave_out and not (file or matching or study_unit or choices != Choices()):
        result = consurv.leave_out(source, leave_out, horizon, method=method, save=not no_save)
        echo_notices(result.notices)
        click.echo(json.dumps(centres_json(result), indent=2) if as_json else centres_text(result))
        return
    if leave_out or not file:
        raise click.UsageError("Give either FILE, with its options, or --leave-out COL.")
    if method:
        raise click.UsageError("--method goes with --leave-out. On FILE, every method is tried.")
    opened = consurv.load(source)
    validation = consurv.validate(
        opened, file, horizon, save=not no_save, choices=choices, study_unit=study_unit, **matching
    )
    reading = validation.reading
    click.echo("\n".join([reading.endpoint.definition, *reading.notes]), err=True)
    echo_notices(validation.notices)
    summary = validation_json(validation) | {"caveats": list(map(str, opened.notices))}
    click.echo(json.dumps(summary, indent=2) if as_json else validation_text(validation))

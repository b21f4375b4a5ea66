"""`consurv recalibrate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import consurv
from consurv_dashboard.commands import output
from consurv_dashboard.commands.matching_options import (
    horizon_option,
    matching_options,
    no_save_option,
    study_unit_option,
)
from consurv_dashboard.commands.outcome_options import outcome_options

if TYPE_CHECKING:
    from consurv.cohort.records import Choices


@click.command("recalibrate")
@click.argument("source", metavar="STUDY_OR_MODEL", type=output.STUDY)
@click.argument("file", type=output.FILE)
@click.option("--out", required=True, type=output.OUT, help="The new model file to write.")
@click.option("--site", metavar="NAME", help="The site's name in that file. Default: FILE's name.")
@horizon_option
@output.method_option
@matching_options
@study_unit_option
@no_save_option
@outcome_options
@output.json_option
def command(
    source: Path,
    file: Path,
    out: Path,
    matching: dict[str, Any],
    no_save: bool,
    choices: Choices,
    as_json: bool,
    **options: Any,
) -> None:
    """Adjust a study's model, or a model file, to the new site in FILE."""
    from consurv.present.recalibration import recalibration_json, recalibration_text
    from consurv.study.store.model_file import model_bytes

    output.check_output(out, source, file)
    result = consurv.recalibrate(
        source, file, save=not no_save, choices=choices, **options, **matching
    )
    click.echo("\n".join([result.reading.endpoint.definition, *result.reading.notes]), err=True)
    output.echo_notices([*result.notices, *result.model.export_notices])
    output.write_output(out, model_bytes(result.model))
    summary = json.dumps(recalibration_json(result), indent=2)
    click.echo(summary if as_json else recalibration_text(result))

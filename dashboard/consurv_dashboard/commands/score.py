"""`consurv score`."""

import json
from pathlib import Path
from typing import Any

import click

import consurv
from consurv_dashboard.commands.matching_options import matching_options, study_unit_option
from consurv_dashboard.commands.outcome_options import outcome_options
from consurv_dashboard.commands.output import FILE, STUDY, echo_notices, json_option


@click.command("score")
@click.argument("file", type=FILE)
@click.option("--risk", required=True, metavar="COL", help="Column with the risk by the horizon.")
@click.option("--at", required=True, type=float, metavar="T", help="Horizon, in the file's unit.")
@click.option("--percent", is_flag=True, help="The risks run from 0 to 100, not from 0 to 1.")
@click.option("--fold", metavar="COL", help="Column with the folds of cross-validated risks.")
@click.option(
    "--beside",
    type=STUDY,
    metavar="STUDY_OR_MODEL",
    help="Also measure this study or model file on the same patients.",
)
@matching_options
@study_unit_option
@outcome_options
@json_option
def command(file: Path, matching: dict[str, Any], as_json: bool, **options: Any) -> None:
    """Measure how good any model's risks are, from a column of them in FILE."""
    from consurv.present.validation import scored_json, scored_text

    if matching and not options["beside"]:
        raise click.UsageError("Columns and levels are matched only for --beside.")
    scored = consurv.score(file, **options, **matching)
    click.echo("\n".join([scored.endpoint.definition, *scored.patients.notes]), err=True)
    echo_notices(scored.notices)
    click.echo(json.dumps(scored_json(scored), indent=2) if as_json else scored_text(scored))

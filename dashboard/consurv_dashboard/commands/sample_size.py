"""`consurv sample-size`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

import consurv
from consurv_dashboard.commands.outcome_options import outcome_options
from consurv_dashboard.commands.output import STUDY, json_option
from consurv_dashboard.commands.sources import patients_of

if TYPE_CHECKING:
    from consurv.cohort.records import Choices


@click.command("sample-size")
@click.argument("source", metavar="STUDY_OR_FILE", type=STUDY)
@click.option("--horizon", type=float, help="Time at which risks are wanted, in the file's unit.")
@click.option("--r-squared", type=float, help="Cox and Snell's R² from an earlier study.")
@outcome_options
@json_option
def command(
    source: Path, horizon: float | None, r_squared: float | None, choices: Choices, as_json: bool
) -> None:
    """Say whether a study or a cohort file has enough patients for its predictors."""
    from consurv.present.sample_size import assumption, criteria, finding

    cohort, trained_at = patients_of(source, choices)
    horizon = trained_at if horizon is None else horizon
    size = consurv.sample_size(cohort, horizon=horizon, r_squared=r_squared)
    if as_json:
        click.echo(json.dumps({"needed": size.needed, **asdict(size)}, indent=2))
        return
    each = (f"  {name}: {count:,} patients" for name, count in criteria(size).items())
    click.echo("\n".join([finding(size), assumption(size), *each]))

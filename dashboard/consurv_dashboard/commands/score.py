"""`consurv score`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from consurv_dashboard.commands.outcome_options import outcome_options
from consurv_dashboard.commands.output import FILE, json_option

if TYPE_CHECKING:
    from consurv.cohort.records import Choices


@click.command("score")
@click.argument("file", type=FILE)
@click.option("--risk", required=True, metavar="COL", help="Column with the risk by the horizon.")
@click.option(
    "--at", "horizon", required=True, type=float, metavar="T", help="Horizon, in the file's unit."
)
@click.option("--percent", is_flag=True, help="The risks run from 0 to 100, not from 0 to 1.")
@outcome_options
@json_option
def command(
    file: Path, risk: str, horizon: float, percent: bool, choices: "Choices", as_json: bool
) -> None:
    """Measure how good any model's risks are, from a column of them in FILE."""
    from consurv.cohort.table import read_table
    from consurv.present.scores import curves_json, measure_table, on_average, scores_json
    from consurv.validation.other_model import score_column
    from consurv.words import duration

    scored = score_column(read_table(file, sheet=choices.sheet), choices, risk, horizon, percent)
    scores, endpoint = scored.scores, scored.patients.endpoint
    for line in (endpoint.definition, *scored.patients.notes, *scored.notices):
        click.echo(line, err=True)
    if as_json:
        summary = {"unit": endpoint.unit, "notices": list(map(str, scored.notices))}
        click.echo(json.dumps(scores_json(scores) | summary | curves_json(scores), indent=2))
        return
    when = duration(horizon, endpoint.unit)
    lines = [
        on_average(scores, when, endpoint.event_name, scored.column),
        f"{scores.patients:,} patients, {scores.events:,} events by then. With 95% intervals:",
        measure_table({"Estimate": scores}).to_string(index=False),
    ]
    click.echo("\n\n".join(lines))

"""`consurv table-one`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import consurv
from consurv_dashboard.commands.outcome_options import outcome_options
from consurv_dashboard.commands.output import OUT, STUDY, check_output, write_output
from consurv_dashboard.commands.sources import patients_of

if TYPE_CHECKING:
    from consurv.cohort.records import Choices


@click.command("table-one")
@click.argument("source", metavar="STUDY_OR_FILE", type=STUDY)
@click.option("--by", metavar="COL", help="Add a column for each group of this column.")
@click.option("--cut", "cuts", type=float, multiple=True, help="Split a number here. Repeatable.")
@click.option("--rounded", is_flag=True, help="Hide counts below 5, as the report does.")
@click.option("--out", type=OUT, help="Write a CSV file, and print nothing.")
@outcome_options
def command(
    source: Path,
    by: str | None,
    cuts: tuple[float, ...],
    rounded: bool,
    out: Path | None,
    choices: Choices,
) -> None:
    """Describe the patients of a study or a cohort file: a paper's Table 1."""
    from consurv.present.spreadsheets import csv_bytes

    if out:
        check_output(out, source)
    cohort, _ = patients_of(source, choices)
    table = consurv.table_one(cohort, by, cuts=cuts, exact=not rounded)
    if out:
        write_output(out, csv_bytes(table))
    else:
        click.echo(table.to_string(index=False))

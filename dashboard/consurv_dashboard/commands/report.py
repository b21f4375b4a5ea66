"""`consurv report`."""

from pathlib import Path

import click

import consurv
from consurv_dashboard.commands.output import OUT, STUDY, check_output, write_output


@click.command("report")
@click.argument("folder", metavar="STUDY", type=STUDY)
@click.option("--out", required=True, type=OUT, help="The file to write, such as report.html.")
@click.option(
    "--by",
    multiple=True,
    metavar="COL",
    help="Report subgroups of this column. Repeatable. Default: sex, age, ethnicity and site.",
)
def command(folder: Path, out: Path, by: tuple[str, ...]) -> None:
    """Write the study's report, with its validations: one HTML file with no patient rows."""
    from consurv.study.store import load_study

    check_output(out)
    write_output(out, consurv.report(load_study(folder), by=by or None).encode())

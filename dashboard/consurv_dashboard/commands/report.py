"""`consurv report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

import consurv
from consurv.methods import COX_MODELS
from consurv_dashboard.commands.adjustment_options import adjustment_options
from consurv_dashboard.commands.output import OUT, STUDY, check_output, write_output

if TYPE_CHECKING:
    from consurv.inference.terms import Adjustment
    from consurv.study.records import Study


@click.command("report")
@click.argument("folder", metavar="STUDY", type=STUDY)
@click.option(
    "--out",
    required=True,
    type=OUT,
    help="The file to write: report.html, or tables.docx for the tables as a Word file.",
)
@click.option(
    "--by",
    multiple=True,
    metavar="COL",
    help="Report subgroups of this column. Repeatable. Default: sex, age, ethnicity and site.",
)
@click.option("--table-one-by", metavar="COL", help="Split Table 1 by this column.")
@adjustment_options
@click.option(
    "--r-squared", type=float, help="For the sample size: Cox-Snell R² from an earlier study."
)
@click.option(
    "--method",
    type=click.Choice(COX_MODELS, case_sensitive=False),
    help="The Cox model whose equation is printed. Default: one that beat ConSurv, or CoxPH.",
)
@click.option("--exact-counts", is_flag=True, help="Give small counts, and name rare levels.")
def command(
    folder: Path, out: Path, by: tuple[str, ...], adjustment: Adjustment, **options: Any
) -> None:
    """Write the study's report, with its validations: one file with no patient rows."""
    check_output(out)
    study = cast("Study", consurv.load(folder))  # the report refuses a model file
    options |= vars(adjustment) | {"by": by or None}
    if out.suffix.lower() == ".docx":
        write_output(out, consurv.report_tables(study, **options))
    else:
        write_output(out, consurv.report(study, **options).encode())

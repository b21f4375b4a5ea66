"""`consurv report`."""

from pathlib import Path

import click

from consurv.errors import InputError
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
    from consurv.cohort.columns import split_names
    from consurv.documents.report.build import report_html
    from consurv.study.store import load_study
    from consurv.words import listed, quoted

    check_output(out)
    study = load_study(folder)
    known = split_names(study.cohort)
    if unknown := [name for name in by if name not in known]:
        raise InputError(
            f"The study cannot be split by {quoted(unknown[0])}. "
            f"Choose from {listed(map(quoted, known), 'or')}."
        )
    write_output(out, report_html(study, folder, list(dict.fromkeys(by)) or None).encode())

"""`consurv export`."""

from pathlib import Path

import click

from consurv_dashboard.commands.output import OUT, STUDY, check_output, write_output


@click.command("export")
@click.argument("folder", metavar="STUDY", type=STUDY)
@click.option("--out", required=True, type=OUT, help="The CSV file to write.")
def command(folder: Path, out: Path) -> None:
    """Write a row a patient: fold, outcome, held-out risk at the horizon and place on the map."""
    from consurv.cohort.describe import caveats
    from consurv.study.export import patient_table
    from consurv.study.store import load_study
    from consurv.words import time_in_words
    from consurv_dashboard.tables import csv_bytes

    check_output(out)
    study = load_study(folder)
    write_output(out, csv_bytes(patient_table(study)))
    outcome = study.cohort.reading.outcome
    click.echo(f"Risks are by {time_in_words(study.horizon, outcome.unit)}.", err=True)
    for caveat in caveats(study.cohort.reading):
        click.echo(caveat, err=True)

"""`consurv export`."""

from pathlib import Path

import click

from consurv_dashboard.commands.output import OUT, STUDY, check_output, echo_notices, write_output


@click.command("export")
@click.argument("folder", metavar="STUDY", type=STUDY)
@click.option("--out", required=True, type=OUT, help="The CSV file to write.")
def command(folder: Path, out: Path) -> None:
    """Write a row a patient: fold, outcome, held-out risk at the horizon and place on the map."""
    from consurv.present.export import patient_table
    from consurv.present.spreadsheets import csv_bytes
    from consurv.study.extend import with_map
    from consurv.study.store import load_study
    from consurv.words import duration

    check_output(out)
    study = with_map(load_study(folder))
    write_output(out, csv_bytes(patient_table(study)))
    click.echo(
        f"Risks are by {duration(study.horizon, study.cohort.reading.endpoint.unit)}.", err=True
    )
    echo_notices(study.notices)

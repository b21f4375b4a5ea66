"""`consurv predict`."""

from pathlib import Path
from typing import Any

import click

from consurv_dashboard.commands.matching_options import matching_options
from consurv_dashboard.commands.output import (
    FILE,
    OUT,
    STUDY,
    check_output,
    echo_notices,
    method_option,
    write_output,
)


@click.command("predict")
@click.argument("source", metavar="STUDY", type=STUDY)
@click.argument("file", type=FILE)
@click.option(
    "--at",
    metavar="T",
    required=True,
    multiple=True,
    help='A time in the study\'s unit, or with its own: "18 months". Repeat it for more.',
)
@click.option("--out", required=True, type=OUT, help="The CSV file to write.")
@click.option(
    "--explain",
    is_flag=True,
    help="Add `baseline` and each predictor's `effect_COL`, which sum to the risk at the first T.",
)
@method_option
@matching_options
@click.option("--sheet", help="The sheet of a workbook to read, if not the first.")
def command(
    source: Path,
    file: Path,
    at: tuple[str, ...],
    out: Path,
    explain: bool,
    method: str | None,
    sheet: str | None,
    matching: dict[str, Any],
) -> None:
    """Write the risk by each time T for every row of FILE. STUDY may be a model file."""
    import consurv
    from consurv.cohort.table import read_table
    from consurv.present.spreadsheets import csv_bytes

    check_output(out, source, file)
    table = read_table(file, sheet=sheet)

    # torch is imported only once the file has been read
    from consurv.matching.mapping import mapping_of
    from consurv.patient.batch import predict_table
    from consurv.present.patient import file_summary
    from consurv.study.progress import listener
    from consurv.study.records import model_in_use

    loaded = consurv.load(source)
    mapping = mapping_of(model_in_use(loaded, method).reading, **matching)
    predictions = predict_table(
        loaded,
        table,
        at,
        method=method,
        mapping=mapping,
        explained=explain,
        on_progress=listener(True),
    )
    write_output(out, csv_bytes(predictions.table))
    echo_notices(predictions.notices)
    lines = file_summary(predictions)
    if explain:
        lines.append(f"The baseline and the effects sum to risk_{at[0]}.")
    click.echo("\n".join(lines), err=True)

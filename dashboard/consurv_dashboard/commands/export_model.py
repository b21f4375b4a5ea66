"""`consurv export-model`."""

from pathlib import Path

import click

from consurv.methods import MAIN
from consurv_dashboard.commands.output import (
    OUT,
    STUDY,
    check_output,
    echo_notices,
    method_option,
    write_output,
)


@click.command("export-model")
@click.argument("folder", metavar="STUDY", type=STUDY)
@click.option("--out", required=True, type=OUT, help="The file to write, such as model.consurv.")
@method_option
def command(folder: Path, out: Path, method: str | None) -> None:
    """Write the study's model as one file with no patient rows, to predict and validate with."""
    from consurv.study.store import load_study
    from consurv.study.store.model_file import model_bytes

    check_output(out)
    model = load_study(folder).model(method or MAIN)
    write_output(out, model_bytes(model))
    echo_notices((*model.notices, *model.export_notices))

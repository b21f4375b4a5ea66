"""`consurv export-model`."""

from pathlib import Path

import click

from consurv_dashboard.commands.output import OUT, STUDY, check_output, write_output


@click.command("export-model")
@click.argument("folder", metavar="STUDY", type=STUDY)
@click.option("--out", required=True, type=OUT, help="The file to write, such as model.consurv.")
def command(folder: Path, out: Path) -> None:
    """Write the study's model as one file with no patient rows, for `consurv predict`."""
    from consurv.study.store import load_study
    from consurv.study.store.model_file import model_bytes

    check_output(out)
    write_output(out, model_bytes(load_study(folder).model()))

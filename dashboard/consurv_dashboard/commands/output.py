"""What commands share when they write: notices on standard error, and output files."""

from collections.abc import Iterable
from pathlib import Path

import click

from consurv.errors import InputError
from consurv.files import write_whole
from consurv.methods import COX_MODELS, MAIN
from consurv.notices import Notice

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
STUDY = click.Path(exists=True, path_type=Path)
OUT = click.Path(dir_okay=False, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")
method_option = click.option(
    "--method",
    type=click.Choice([MAIN, *COX_MODELS], case_sensitive=False),
    help="Which of a study's models to use. Default: ConSurv.",
)


def echo_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        click.echo(notice.text, err=True)


def check_output(out: Path, *inputs: Path) -> None:
    """Refuse, before any work, a path that is an input, a part of a study, or in no folder."""
    target = out.resolve()
    if not target.parent.is_dir():
        raise InputError(f"The folder “{out.parent}” does not exist. Make it, or choose another.")
    if any(out.exists() and out.samefile(source) for source in inputs):
        raise InputError(f"“{out}” is an input of this command. Choose another name for --out.")
    in_data = target.parent.name.startswith("data-") and (target.parents[1] / "study.json").exists()
    if in_data or (target.name == "study.json" and target.exists()):
        raise InputError(f"“{out}” is part of a study. Choose another name for --out.")


def write_output(out: Path, data: bytes) -> None:
    if out.exists() and not out.is_file():  # /dev/stdout or a pipe
        out.write_bytes(data)
    else:
        write_whole(out.resolve(), data)
    click.echo(f"Wrote {out}", err=True)

"""`consurv calculator`."""

from pathlib import Path

import click

from consurv_dashboard.commands.output import (
    OUT,
    STUDY,
    check_output,
    echo_notices,
    method_option,
    write_output,
)


@click.command("calculator")
@click.argument("source", metavar="STUDY", type=STUDY)
@click.option("--out", required=True, type=OUT, help="The HTML file to write.")
@method_option
@click.option("--title", default="", help="Its heading. Default: Risk of the event, by its name.")
@click.option("--about", default="", help="Your own words on who the patients were.")
def command(source: Path, out: Path, method: str | None, title: str, about: str) -> None:
    """Write a risk calculator as one HTML file that works offline. STUDY may be a model file."""
    import consurv
    from consurv.study.records import model_in_use

    check_output(out, source)
    model = model_in_use(consurv.load(source), method)
    page = consurv.calculator(model, title=title, about=about)
    echo_notices([*model.notices, *model.export_notices])
    write_output(out, page.encode())

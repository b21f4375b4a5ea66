"""`consurv added-value`."""

import json
from pathlib import Path

import click

import consurv
from consurv_dashboard.commands.output import STUDY, json_option


@click.command("added-value")
@click.argument("folder", metavar="STUDY", type=STUDY)
@click.option(
    "--over",
    required=True,
    multiple=True,
    metavar="COL",
    help="The reference: an existing score, or a column already in use. Repeatable.",
)
@click.option(
    "--add",
    multiple=True,
    metavar="COL",
    help="What is added to it. Repeatable. By default, every other predictor.",
)
@json_option
def command(folder: Path, over: tuple[str, ...], add: tuple[str, ...], as_json: bool) -> None:
    """Say whether some columns of STUDY predict better than a reference does alone."""
    from consurv.inference.added_value import takes_a_helper
    from consurv.present import added_value as present
    from consurv.study.spare_cores import start_helpers
    from consurv.study.store import load_study, read_summary

    if takes_a_helper(read_summary(folder).patients, add):
        start_helpers()
    study = load_study(folder)
    result = consurv.added_value(study, over, add)
    if as_json:
        click.echo(json.dumps(present.added_value_json(result), indent=2))
        return
    table = present.added_value_table(result).to_string(index=False)
    how = f"{present.how_it_is_done(study)} {present.columns_text(result)}".strip()
    click.echo("\n\n".join([*map(str, result.notices), present.answer_text(result), table, how]))

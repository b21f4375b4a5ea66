"""`consurv hazard-ratios`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from consurv_dashboard.commands.adjustment_options import adjustment_options
from consurv_dashboard.commands.output import STUDY, echo_notices, json_option

if TYPE_CHECKING:
    from consurv.inference.terms import Adjustment


@click.command("hazard-ratios")
@click.argument("folder", metavar="STUDY", type=STUDY)
@adjustment_options
@json_option
def command(folder: Path, adjustment: Adjustment, as_json: bool) -> None:
    """Give unadjusted and adjusted hazard ratios, and check that they hold over time."""
    from consurv.inference.hazard_ratios import hazard_ratios
    from consurv.present import hazard_ratios as present
    from consurv.study.store import read_cohort_of, read_summary

    cohort = read_cohort_of(folder)  # the models are not needed, and are slow to load
    found = hazard_ratios(cohort, adjustment)
    found = replace(found, notices=(*read_summary(folder).findings, *found.notices))
    if as_json:
        click.echo(json.dumps(present.ratios_json(found), indent=2))
        return
    echo_notices(found.notices)
    table = present.ratio_table(found).to_string(index=False)
    notes = [*present.method_notes(cohort, found), present.proportional_text(found)]
    click.echo("\n\n".join([table, *notes]))

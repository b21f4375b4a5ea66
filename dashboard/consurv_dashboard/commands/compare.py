"""`consurv compare`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

import consurv
from consurv.methods import COX_MODELS, MAIN, METHODS
from consurv_dashboard.commands.outcome_options import outcome_options
from consurv_dashboard.commands.output import FILE, json_option
from consurv_dashboard.commands.settings_options import settings_options

if TYPE_CHECKING:
    from consurv.cohort.records import Choices
    from consurv.study.records import Settings


@click.command("compare")
@click.argument("file", type=FILE)
@click.option(
    "--method",
    "wanted",
    multiple=True,
    type=click.Choice(list(METHODS)),
    help="Run only this beside ConSurv and the Cox models. Repeatable.",
)
@settings_options
@outcome_options
@json_option
def command(
    file: Path, wanted: tuple[str, ...], settings: Settings, choices: Choices, as_json: bool
) -> None:
    """Run every method on the same folds of the cohort in FILE, and compare them."""
    from consurv.evaluation.comparison import verdict_text
    from consurv.present.cohort import read_back
    from consurv.present.methods import comparison_json, method_table, table_note
    from consurv.study import run
    from consurv.study.checks import check_trainable
    from consurv.study.progress import listener
    from consurv.words import duration

    cohort = consurv.read_cohort(file, choices)
    check_trainable(cohort, settings)
    click.echo(read_back(cohort), err=True)
    names = [name for name in METHODS if not wanted or name in (MAIN, *COX_MODELS, *wanted)]
    results, failures, comparison, findings = run.compare_all(
        cohort, settings, names, listener(True)
    )
    notices = [one.text for one in (*findings, *cohort.notices)]
    if as_json:
        summary = comparison_json(comparison, results) | {"failures": failures, "caveats": notices}
        click.echo(json.dumps(summary, indent=2))
        return
    horizon = duration(comparison.horizon, cohort.reading.endpoint.unit)
    lines = [
        *notices,
        verdict_text(comparison),
        f"Held out, with 95% intervals. Horizon: {horizon}.",
        method_table(comparison, results, short=True).to_string(index=False),
        table_note(comparison, cohort.outcome.causes > 1),
        *(f"{name} failed: {reason}" for name, reason in failures.items()),
    ]
    click.echo("\n\n".join(filter(None, lines)))

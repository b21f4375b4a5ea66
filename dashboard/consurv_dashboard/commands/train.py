"""`consurv train`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

import consurv
from consurv.methods import MAIN
from consurv_dashboard.commands.outcome_options import outcome_options
from consurv_dashboard.commands.output import FILE, json_option
from consurv_dashboard.commands.settings_options import settings_options

if TYPE_CHECKING:
    from consurv.cohort.records import Choices
    from consurv.study.records import Settings, Study


@click.command("train")
@click.argument("file", type=FILE)
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The study's folder.")
@settings_options
@outcome_options
@json_option
def command(file: Path, out: Path, settings: Settings, choices: Choices, as_json: bool) -> None:
    """Build a study from the cohort in FILE: models, held-out curves, map and measures."""
    from consurv.present.cohort import read_back
    from consurv.study.store import check_destination
    from consurv_dashboard.workspace import library

    check_destination(out)
    cohort = consurv.read_cohort(file, choices)
    click.echo(read_back(cohort), err=True)
    study = consurv.train(cohort, settings)
    study.save(out)
    try:
        library.register(out)
    except OSError:
        click.echo("The study is saved, but could not be added to `consurv list`.", err=True)
    if as_json:
        click.echo(json.dumps({"study": str(out), **_figures(study)}, indent=2))
    else:
        click.echo(f"{study}\nSaved the study in {out}")


def _figures(study: Study) -> dict[str, object]:
    from consurv.evaluation.comparison import verdict_text

    scores = study.comparison.method(MAIN)
    return {
        "patients": len(study.cohort),
        "events": study.cohort.outcome.events,
        "competing_events": int(study.cohort.outcome.competing.sum()),
        "horizon": study.horizon,
        "c_index": scores.c_index.value,
        "ibs": scores.ibs.value,
        "neighbour_concordance": asdict(study.maps[MAIN].concordance),
        "verdict": verdict_text(study.comparison),
        "caveats": [notice.text for notice in study.notices],
    }

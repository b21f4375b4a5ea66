"""`consurv train`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from consurv_dashboard.commands.outcome_options import outcome_options, read_cohort
from consurv_dashboard.commands.output import FILE, json_option, progress_printer
from consurv_dashboard.commands.settings_options import settings_options

if TYPE_CHECKING:
    from consurv.cohort.records import Choices
    from consurv.study.records import Settings

_SHOWN = ("c_index", "ibs")


@click.command("train")
@click.argument("file", type=FILE)
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The study's folder.")
@settings_options
@outcome_options
@json_option
def command(file: Path, out: Path, settings: "Settings", choices: "Choices", as_json: bool) -> None:
    """Build a study from the cohort in FILE: models, held-out curves, map and measures."""
    from consurv.evaluation.comparison import verdict_text
    from consurv.evaluation.measures import MEASURES
    from consurv.methods import MAIN
    from consurv.present.cohort import caveats, read_back
    from consurv.study import checks, store
    from consurv.words import duration
    from consurv_dashboard.workspace import library

    store.check_destination(out)
    cohort = read_cohort(file, choices)
    checks.check_trainable(cohort, settings)
    click.echo(read_back(cohort), err=True)

    from consurv.study.run import run_study  # torch is imported only once the input is sound

    study = run_study(cohort, settings, progress_printer())
    store.save_study(study, out)
    try:
        library.register(out)
    except OSError:
        click.echo("The study is saved, but could not be added to `consurv list`.", err=True)

    scores, concordance = study.comparison.method(MAIN), study.maps[MAIN].concordance
    if as_json:
        summary = {
            "study": str(out),
            "patients": len(cohort),
            "events": int(cohort.event.sum()),
            "horizon": study.horizon,
            "c_index": scores.c_index.value,
            "ibs": scores.ibs.value,
            "neighbour_concordance": asdict(concordance),
            "verdict": verdict_text(study.comparison),
            "caveats": caveats(cohort.reading),
        }
        click.echo(json.dumps(summary, indent=2))
        return
    lines = [
        f"Saved the study in {out}",
        f"Horizon: {duration(study.horizon, cohort.reading.endpoint.unit)}",
        *(f"{MEASURES[key].label}, held out: {scores.measures[key].text()}" for key in _SHOWN),
        f"Neighbour concordance of the map: {concordance.value:.3f} "
        f"(by chance {concordance.chance_low:.3f} to {concordance.chance_high:.3f})",
        verdict_text(study.comparison),
        *caveats(cohort.reading),
    ]
    click.echo("\n".join(filter(None, lines)))

"""What the contrastive term adds to the likelihood alone: `python -m benchmarks.contrast`."""

from dataclasses import replace

import click
import numpy as np
import pandas as pd

from benchmarks.cohorts import GENES, TUNING, read_as_cohort, tuning_cohort
from benchmarks.protocol import markdown
from consurv.cohort.records import Cohort
from consurv.embedding.alignment import align
from consurv.embedding.neighbours import neighbour_concordance
from consurv.evaluation.brier import integrated_brier
from consurv.evaluation.concordance import harrell_c
from consurv.study.records import FOLDS, Settings
from consurv.study.run import prepare

VARIANTS = {
    "NLL": ("NLL", Settings()),
    "ConSurv": ("ConSurv", Settings()),
    "With the paper's positives": ("ConSurv", Settings(donor="random", swap_share=0.3)),
    "Blind to outcomes": ("NLL + NCE", Settings()),
}
BLANKED = 0.3


def measure(cohort: Cohort, method: str, settings: Settings) -> dict[str, float]:
    folds, frame, outcome = prepare(cohort, settings), cohort.predictors, cohort.outcome
    result = folds.run(method)
    model = result.model
    blanked = frame.mask(np.random.default_rng(0).random(frame.shape) < BLANKED)
    gapped = model.curves(blanked, result.curves.times, folds.fold)
    frames = align([model.embed(fold, frame) for fold in range(FOLDS)])
    points = model.embedding(frame, frames, folds.fold)
    return {
        "C": harrell_c(outcome, result.curves.time_lost(folds.horizon), folds.fold),
        "IBS": integrated_brier(outcome, result.curves, folds.horizon),
        "C with blanks": harrell_c(outcome, gapped.time_lost(folds.horizon), folds.fold),
        "Map": neighbour_concordance(points, outcome, settings.seed, cohort.group).value,
    }


@click.command()
def main() -> None:
    """Five folds of each tuning cohort, the same for every variant."""
    rows = []
    for name in (*TUNING, *GENES):
        click.echo(name, err=True)
        cohort = read_as_cohort(tuning_cohort(name))
        rows += [
            {"cohort": name, "variant": variant} | measure(cohort, method, replace(given, seed=10))
            for variant, (method, given) in VARIANTS.items()
        ]
    figures = pd.DataFrame(rows).set_index(["variant", "cohort"])
    for names in (TUNING, GENES):
        plain = figures.loc["NLL"].loc[list(names)]
        table = {"NLL": plain.mean().map("{:.4f}".format)}
        for variant in list(VARIANTS)[1:]:
            gain = (figures.loc[variant] - plain).dropna()
            table[variant] = gain.apply(lambda g: f"{g.mean():+.4f} ± {g.sem():.4f}")
        click.echo(markdown(pd.DataFrame(table).T) + "\n")


if __name__ == "__main__":
    main()

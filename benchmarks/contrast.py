"""What the contrastive term adds to the likelihood alone: `python -m benchmarks.contrast`."""

from dataclasses import replace

import click
import pandas as pd

from benchmarks.cohorts import GENES, TUNING, read_as_cohort, tuning_cohort
from benchmarks.protocol import markdown
from consurv.cohort.records import Cohort
from consurv.evaluation.brier import integrated_brier
from consurv.evaluation.concordance import count_pairs
from consurv.study.records import Settings
from consurv.study.run import prepare

VARIANTS = {
    "NLL": ("NLL", Settings()),
    "ConSurv": ("ConSurv", Settings()),
    "ConSurv with the paper's positives": ("ConSurv", Settings(donor="random", swap_share=0.3)),
}


def measure(cohort: Cohort, method: str, settings: Settings) -> dict[str, float]:
    folds, outcome = prepare(cohort, settings), (cohort.time, cohort.event)
    result = folds.run(method, lambda *_: None)
    risk = -result.curves.restricted_mean(folds.horizon)
    return {
        "C": count_pairs(*outcome, risk, folds.fold).concordance,
        "IBS": integrated_brier(*outcome, result.curves, folds.horizon),
        "Neighbour concordance": folds.map(result.models).concordance.value,
    }


@click.command()
def main() -> None:
    """Whole studies of the tuning cohorts, with every variant on the same folds."""
    rows = []
    for name in (*TUNING, *GENES):
        click.echo(name, err=True)
        cohort = read_as_cohort(tuning_cohort(name))
        rows += [
            {"cohort": name, "variant": variant}
            | measure(cohort, method, replace(given, seed=seed))
            for variant, (method, given) in VARIANTS.items()
            for seed in (10, 11, 12)  # the defaults were chosen on other seeds
        ]
    figures = pd.DataFrame(rows).groupby(["variant", "cohort"]).mean()
    table = {"NLL, mean": figures.loc["NLL"].mean().map("{:.4f}".format)}
    for variant in list(VARIANTS)[1:]:
        gain = figures.loc[variant] - figures.loc["NLL"]
        table[f"{variant}, minus NLL"] = gain.apply(lambda g: f"{g.mean():+.4f} ± {g.sem():.4f}")
    click.echo(markdown(pd.DataFrame(table).T))


if __name__ == "__main__":
    main()

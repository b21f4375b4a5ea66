"""What the contrastive term adds to the likelihood alone: `python -m benchmarks.contrast`."""

import click
import pandas as pd

from benchmarks.cohorts import GENES, TUNING, read_as_cohort, tuning_cohort
from benchmarks.protocol import markdown
from consurv.methods import MAIN
from consurv.study.records import Settings
from consurv.study.run import compare_methods, prepare

METHODS = (MAIN, "NLL + NCE", "NLL")


@click.command()
@click.option("--seeds", default=2, show_default=True)
def main(seeds: int) -> None:
    """Whole studies of the tuning cohorts, with every method on the same folds."""
    rows = []
    for name in (*TUNING, *GENES):
        click.echo(name, err=True)
        cohort = read_as_cohort(tuning_cohort(name))
        for seed in range(seeds):
            folds = prepare(cohort, Settings(seed=seed))
            results = {method: folds.run(method, lambda *_: None) for method in METHODS}
            rows += [
                {
                    "cohort": name,
                    "method": scores.name,
                    "C": scores.c_index.value,
                    "IBS": scores.ibs.value,
                    "Neighbour concordance": folds.map(
                        results[scores.name].models
                    ).concordance.value,
                }
                for scores in compare_methods(folds, results).methods
            ]
    figures = pd.DataFrame(rows).groupby(["method", "cohort"]).mean()
    table = {"NLL, mean": figures.loc["NLL"].mean().map("{:.4f}".format)}
    for method in METHODS[:-1]:
        gain = figures.loc[method] - figures.loc["NLL"]
        table[f"{method} minus NLL"] = gain.apply(lambda g: f"{g.mean():+.4f} ± {g.sem():.4f}")
    click.echo(markdown(pd.DataFrame(table).T))


if __name__ == "__main__":
    main()

"""How much of a known truth each method recovers: `python -m benchmarks.truth`."""

import click
import pandas as pd

from benchmarks.accuracy import METHODS
from benchmarks.cohorts import Data
from benchmarks.protocol import methods_option, show
from benchmarks.simulations import KINDS, TIMES, draw, recovered


@click.command(params=[methods_option(["ConSurv", "CoxPH", "Spline Cox"])])
def main(names: tuple[str, ...]) -> None:
    """Means of three draws. The design was chosen on other seeds."""
    rows = []
    for kind in KINDS:
        click.echo(kind, err=True)
        for seed in range(3):
            X, outcome, new, truth = draw(kind, seed)
            for name in names:
                risk = METHODS[name](Data(X, outcome), new, TIMES, seed).risk(TIMES)
                rows.append({"Cohort": kind, "method": name, "Recovered": recovered(risk, truth)})
    show(pd.DataFrame(rows).groupby(["Cohort", "method"], sort=False).mean(), digits=2)


if __name__ == "__main__":
    main()

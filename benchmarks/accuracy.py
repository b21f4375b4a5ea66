"""Accuracy and fit time beside the peers: `python -m benchmarks.accuracy DATA_FOLDER`."""

from pathlib import Path
from time import perf_counter

import click
import numpy as np
import pandas as pd

from benchmarks.cohorts import GENES, REPORTED, TUNING, Data, paper_cohort, simulated, tuning_cohort
from benchmarks.peers import PEERS, Method, ours
from benchmarks.protocol import curve_times, markdown, measure
from consurv.curves import Curves

METHODS = {"ConSurv": ours("ConSurv"), **PEERS}


def run(cohorts: dict[str, tuple[Data, int]], methods: dict[str, Method]) -> pd.DataFrame:
    """Mean figures by cohort and method, over each cohort's number of splits."""
    warm_up(methods)
    rows = []
    for cohort, (data, splits) in cohorts.items():
        click.echo(cohort, err=True)
        for seed, train, test in data.splits(splits):
            times = curve_times(train)
            for name, method in methods.items():
                started = perf_counter()
                survival = method(train, test.X, times, seed)
                seconds = perf_counter() - started
                figures = measure(train, test, Curves(times, survival))
                rows.append({"Cohort": cohort, "method": name, "seconds": seconds, **figures})
    return pd.DataFrame(rows).groupby(["Cohort", "method"], sort=False).mean()


def warm_up(methods: dict[str, Method]) -> None:
    """Keep every method's imports out of its times."""
    frame = simulated(200, 8)
    data = Data(frame.iloc[:, 2:], frame["time"].to_numpy(), frame["event"].to_numpy() > 0)
    for method in methods.values():
        method(data, data.X, curve_times(data), 0)


def cells(figures: pd.DataFrame) -> pd.DataFrame:
    text = figures.apply(lambda f: f"{f['C']:.4f} / {f['IBS']:.4f} / {f['seconds']:.2f}", axis=1)
    return text.unstack().loc[text.index.unique(0), list(METHODS)]


@click.command()
@click.argument("folder", required=False, type=click.Path(exists=True, path_type=Path))
def main(folder: Path | None) -> None:
    """Run the paper's five cohorts from FOLDER or, with no folder, the tuning cohorts."""
    if folder:
        figures = run({n: (paper_cohort(folder, n), s) for n, s in REPORTED.items()}, METHODS)
        table = cells(figures)
        table["ConSurv D-calibrated"] = figures["D-cal"][:, "ConSurv"].map("{:.0%}".format)
        ratios = figures["seconds"][:, "Forest"] / figures["seconds"][:, "ConSurv"]
        click.echo(markdown(table))
        click.echo(f"\nTimes faster than the forest: {np.exp(np.log(ratios).mean()):.1f}")
        return
    figures = run({name: (tuning_cohort(name), 5) for name in (*TUNING, *GENES)}, METHODS)
    means = {
        f"Mean of {len(names)} {kind} cohorts": figures.loc[list(names)].groupby("method").mean()
        for kind, names in (("clinical", TUNING), ("gene", GENES))
    }
    click.echo(markdown(cells(pd.concat([figures, pd.concat(means, names=["Cohort"])]))))


if __name__ == "__main__":
    main()

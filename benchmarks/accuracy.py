"""Accuracy and fit time beside the peers: `python -m benchmarks.accuracy DATA_FOLDER`."""

from pathlib import Path
from time import perf_counter

import click
import pandas as pd

from benchmarks.cohorts import GENES, REPORTED, TUNING, Data, paper_cohort, simulated, tuning_cohort
from benchmarks.peers import PEERS, Method, ours
from benchmarks.protocol import curve_times, measure, methods_option, show, speed_ratios
from consurv import ConSurv, CoxPH, Outcome, SplineCox

METHODS = {"ConSurv": ours(ConSurv), "CoxPH": ours(CoxPH), "Spline Cox": ours(SplineCox), **PEERS}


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
                curves = method(train, test.X, times, seed)
                seconds = perf_counter() - started
                figures = measure(train, test, curves)
                rows.append({"Cohort": cohort, "method": name, **figures, "Seconds": seconds})
    return pd.DataFrame(rows).groupby(["Cohort", "method"], sort=False).mean()


def warm_up(methods: dict[str, Method]) -> None:
    """Keep every method's imports out of its times."""
    frame = simulated(200, 8)
    data = Data(frame.iloc[:, 2:], Outcome.of_target(frame))
    for method in methods.values():
        method(data, data.X, curve_times(data), 0)


@click.command(params=[methods_option(METHODS)])
@click.argument("folder", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--splits", default=25, help="At most this many splits of a cohort.")
def main(folder: Path | None, names: tuple[str, ...], splits: int) -> None:
    """Run the paper's five cohorts from FOLDER or, with no folder, the tuning cohorts."""
    if folder:
        cohorts = {
            name: (paper_cohort(folder, name), min(splits, most)) for name, most in REPORTED.items()
        }
        groups = {"Mean": tuple(REPORTED)}
    else:
        cohorts = {name: (tuning_cohort(name), min(splits, 5)) for name in (*TUNING, *GENES)}
        groups = {"Mean of the clinical": TUNING, "Mean of those with genes": GENES}
    figures = run(cohorts, {name: METHODS[name] for name in names})
    means = {
        label: figures.loc[list(group)].groupby("method", sort=False).mean()
        for label, group in groups.items()
    }
    show(pd.concat([figures, pd.concat(means, names=["Cohort"])]))
    speed_ratios(figures, "Forest")


if __name__ == "__main__":
    main()

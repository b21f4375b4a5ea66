"""Risks of competing events beside the peers: `python -m benchmarks.competing DATA_FOLDER`."""

from pathlib import Path
from time import perf_counter

import click
import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from benchmarks.accuracy import warm_up
from benchmarks.cohorts import Data
from benchmarks.peers import ours, survival_boost
from benchmarks.protocol import methods_option, show, speed_ratios
from consurv import ConSurv, CoxPH, Outcome
from consurv.curves import Curves
from consurv.evaluation.brier import brier_over_time, time_shares

METHODS = {"ConSurv": ours(ConSurv), "CoxPH": ours(CoxPH), "SurvivalBoost": survival_boost}


def mean_brier(train: Outcome, test: Outcome, curves: Curves) -> float:
    """Over the curves' times, and over the causes, each in turn as the event."""
    scores = []
    for cause in range(1, test.causes + 1):
        own = Outcome(test.time, np.select([test.censored, test.cause == cause], [0, 1], 2), 2)
        risk = Curves(curves.times, curves.incidence[:, [cause - 1]])
        scores.append(brier_over_time(own, risk, curves.times, train) @ time_shares(curves.times))
    return float(np.mean(scores))


@click.command(params=[methods_option(METHODS)])
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--folds", default=3, help="Run only this many of the three folds.")
def main(folder: Path, names: tuple[str, ...], folds: int) -> None:
    """Every CSV file in FOLDER, with columns `time` and `cause`."""
    warm_up({name: METHODS[name] for name in names if name != "SurvivalBoost"})
    rows = []
    for path in sorted(folder.glob("*.csv")):
        click.echo(path.stem, err=True)
        frame = pd.read_csv(path)
        data = Data(frame, Outcome.of(frame.pop("time"), frame.pop("cause")))
        times = np.linspace(0, np.quantile(data.outcome.time, 0.9), 101)
        splits = StratifiedKFold(3, shuffle=True, random_state=0).split(frame, data.outcome.cause)
        for seed, split in enumerate(list(splits)[:folds]):
            train, test = map(data.take, split)
            for name in names:
                started = perf_counter()
                curves = METHODS[name](train, test.X, times, seed)
                seconds = perf_counter() - started
                brier = mean_brier(train.outcome, test.outcome, curves)
                rows.append(
                    {"Cohort": path.stem, "method": name, "Brier": brier, "Seconds": seconds}
                )
    figures = pd.DataFrame(rows).groupby(["Cohort", "method"], sort=False).mean()
    mean = figures.groupby("method", sort=False).mean()
    show(pd.concat([figures, pd.concat({"Mean": mean}, names=["Cohort"])]))
    speed_ratios(figures, "SurvivalBoost")


if __name__ == "__main__":
    main()

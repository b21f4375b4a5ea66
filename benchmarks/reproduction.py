"""The paper's table, in its own definitions: `python -m benchmarks.reproduction DATA_FOLDER`."""

from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.cohorts import Data, paper_cohort
from benchmarks.paper_figures import draw_figures
from benchmarks.peers import ours
from benchmarks.protocol import curve_times, markdown
from consurv.curves import Curves
from consurv.evaluation.brier import brier_over_time, time_shares
from consurv.evaluation.concordance import harrell_c
from consurv.evaluation.d_calibration import d_calibration
from consurv.methods import METHODS


def median_times(curves: Curves) -> np.ndarray:
    """Where a curve stays above 0.5, it goes on along the line from (0, 1) through its end."""
    end = curves.survival[:, -1]
    extended = curves.times[-1] * 0.5 / np.maximum(1 - end, 1e-12)
    reached = [np.interp(-0.5, -survival, curves.times) for survival in curves.survival]
    return np.where(end > 0.5, extended, reached)


def measure(train: Data, test: Data, curves: Curves) -> dict[str, float]:
    outcome = test.time, test.event
    # The paper's program scores at each censoring time, when that patient has just left.
    censored = np.nextafter(np.unique(test.time[~test.event]), np.inf)
    calibration = d_calibration(*outcome, curves)
    weights = (train.time, train.event)
    return {
        "C": harrell_c(*outcome, -median_times(curves)),
        "IBS": brier_over_time(*outcome, curves, censored, weights) @ time_shares(censored),
        "DDC": calibration.ddc_censored_only,
        "DDC of events": calibration.ddc_events_only,
        "D-CAL": calibration.p_value > 0.05,
    }


def summarise(data: Data, method: str, splits: int) -> str:
    rows = []
    for seed, train, test in data.splits(splits):
        times = curve_times(train)
        rows.append(measure(train, test, Curves(times, ours(method)(train, test.X, times, seed))))
    figures = pd.DataFrame(rows)
    passed = figures.pop("D-CAL").sum()
    return " / ".join([*(f"{mean:.3f}".removeprefix("0") for mean in figures.mean()), str(passed)])


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--splits", default=25, show_default=True)
@click.option("--figures", type=click.Path(path_type=Path), help="Draw METABRIC's figures here.")
def main(folder: Path, splits: int, figures: Path | None) -> None:
    """Cells are C / IBS / DDC of the censored / DDC of events / splits that are D-calibrated."""
    cohorts = {name: paper_cohort(folder, name) for name in ("METABRIC", "GBSG")}
    table = {
        name: {method: summarise(data, method, splits) for method in METHODS}
        for name, data in cohorts.items()
    }
    click.echo(markdown(pd.DataFrame(table).rename_axis("Method")))
    if figures:
        draw_figures(cohorts["METABRIC"], "days", "ER_Expr", figures)


if __name__ == "__main__":
    main()

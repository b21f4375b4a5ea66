"""The paper's table, in its own definitions: `python -m benchmarks.reproduction DATA_FOLDER`."""

from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.cohorts import Data, paper_cohort
from benchmarks.paper_figures import draw_figures
from benchmarks.peers import Method, ours
from benchmarks.plain import PLAIN
from benchmarks.protocol import curve_times, markdown
from consurv import CoxPH
from consurv.curves import Curves
from consurv.evaluation.brier import brier_over_time, time_shares
from consurv.evaluation.concordance import harrell_c
from consurv.evaluation.d_calibration import d_calibration
from consurv.methods import METHODS, estimator_class


def median_times(curves: Curves) -> np.ndarray:
    """Where a risk stays under 0.5, it goes on along the line from (0, 0) through its end."""
    risks = curves.incidence[:, 0]
    extended = curves.times[-1] * 0.5 / np.maximum(risks[:, -1], 1e-12)
    reached = [np.interp(0.5, risk, curves.times) for risk in risks]
    return np.where(risks[:, -1] < 0.5, extended, reached)


def measure(train: Data, test: Data, curves: Curves) -> dict[str, float]:
    outcome = test.outcome
    # The paper's program scores at each censoring time, when that patient has just left.
    censored = np.nextafter(np.unique(outcome.time[outcome.censored]), np.inf)
    calibration = d_calibration(outcome, curves)
    return {
        "C": harrell_c(outcome, -median_times(curves)),
        "IBS": brier_over_time(outcome, curves, censored, train.outcome) @ time_shares(censored),
        "DDC": calibration.ddc_censored_only,
        "DDC of events": calibration.ddc_events_only,
        "D-CAL": float(calibration.p_value > 0.05),
    }


def run(data: Data, method: Method, splits: int) -> pd.DataFrame:
    return pd.DataFrame(
        measure(train, test, method(train, test.X, curve_times(train), seed))
        for seed, train, test in data.splits(splits)
    )


def summarise(figures: pd.DataFrame, likelihood_alone: pd.DataFrame) -> dict[str, str]:
    gain = figures["C"] - likelihood_alone["C"]
    means = {str(name): f"{mean:.3f}" for name, mean in figures.mean().items()}
    passed, paired = figures["D-CAL"].sum(), f"{gain.mean():+.3f} ± {gain.sem():.3f}"
    return means | {"D-CAL": f"{passed:.0f}", "C minus NLL's": paired}


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--splits", default=25, show_default=True)
@click.option("--plain", is_flag=True, help="Run the four losses on a plain network instead.")
@click.option("--figures", type=click.Path(path_type=Path), help="Only draw the figures, here.")
def main(folder: Path, splits: int, plain: bool, figures: Path | None) -> None:
    """METABRIC and GBSG from FOLDER."""
    if figures:
        return draw_figures(paper_cohort(folder, "METABRIC"), "days", "ER_Expr", figures)
    methods = {name: ours(estimator_class(name)) for name in METHODS}
    methods = PLAIN if plain else methods | {"CoxPH": ours(CoxPH, logs=False)}
    for cohort in ("METABRIC", "GBSG"):
        data = paper_cohort(folder, cohort)
        found = {name: run(data, method, splits) for name, method in methods.items()}
        table = {name: summarise(own, found["NLL"]) for name, own in found.items()}
        click.echo(markdown(pd.DataFrame(table).T.rename_axis(cohort)) + "\n")


if __name__ == "__main__":
    main()

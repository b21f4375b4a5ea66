"""How one split is scored, and how results are printed."""

from collections.abc import Iterable

import click
import numpy as np
import pandas as pd

from benchmarks.cohorts import Data
from consurv.curves import Curves
from consurv.evaluation.brier import brier_times, integrated_brier
from consurv.evaluation.concordance import harrell_c
from consurv.evaluation.d_calibration import d_calibration


def horizon_of(train: Data) -> float:
    return float(np.quantile(train.outcome.time, 0.95))


def curve_times(train: Data) -> np.ndarray:
    outcome, horizon = train.outcome, horizon_of(train)
    at_events = np.quantile(outcome.time[~outcome.censored], np.linspace(0, 1, 101))
    even = np.linspace(0, outcome.time.max(), 201)
    return np.unique(np.r_[even, at_events, brier_times(outcome, horizon), horizon])


def measure(train: Data, test: Data, curves: Curves) -> dict[str, float]:
    horizon = horizon_of(train)
    return {
        "C": harrell_c(test.outcome, curves.time_lost(horizon)),
        "IBS": integrated_brier(test.outcome, curves, horizon, train.outcome),
        "D-calibrated": float(d_calibration(test.outcome, curves).p_value > 0.05),
    }


def methods_option(names: Iterable[str]) -> click.Option:
    choice = click.Choice(list(names))
    return click.Option(
        ["--method", "names"],
        type=choice,
        multiple=True,
        default=choice.choices,
        help="Repeatable.",
    )


def show(figures: pd.DataFrame, digits: int = 4) -> None:
    """A table for each column of `figures`, whose rows are (cohort, method)."""
    for name, column in figures.items():
        table = column.unstack(sort=False).map(lambda value: f"{value:.{digits}f}")
        click.echo(f"\n{name}\n\n{markdown(table)}")


def speed_ratios(figures: pd.DataFrame, rival: str) -> None:
    seconds = figures["Seconds"].unstack()
    if {"ConSurv", rival} <= set(seconds):
        ratios = (seconds[rival] / seconds["ConSurv"]).dropna()
        mean, least = np.exp(np.log(ratios).mean()), ratios.min()
        click.echo(
            f"\nTimes as fast as {rival}: {mean:.1f} by geometric mean, {least:.1f} at least"
        )


def markdown(table: pd.DataFrame) -> str:
    rows = [[table.index.name or "", *table.columns], ["---"] * (table.shape[1] + 1)]
    rows += [[name, *row] for name, row in table.iterrows()]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)

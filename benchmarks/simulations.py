"""Simulated cohorts whose true risks are known. Each kind gives columns and log hazard ratios,
and may give each patient's Weibull shape and the typical rate."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from consurv.outcome import Outcome

NEW = 2000
TIMES = np.array([0.4, 1.0, 2.0])
type Kind = Callable[[Generator, int], tuple[Any, ...]]


def normal(random: Generator, rows: int, columns: int, neighbours: float = 0.0) -> pd.DataFrame:
    """`neighbours` is the correlation of each column with the next."""
    x = random.standard_normal((rows, columns))
    for j in range(1, columns if neighbours else 0):
        x[:, j] = neighbours * x[:, j - 1] + (1 - neighbours**2) ** 0.5 * x[:, j]
    return pd.DataFrame(x).add_prefix("x")


def skewed_laboratory(random: Generator, rows: int) -> tuple[Any, ...]:
    X = np.exp(normal(random, rows, 12, 0.4))
    return X, 0.7 * np.log(X["x0"]) + 0.25 * X["x5"].clip(upper=8) + 0.8 * (X["x9"] > 2)


def informative_blanks(random: Generator, rows: int) -> tuple[Any, ...]:
    X, untested = normal(random, rows, 15), random.random(rows) < 0.3
    X = X.mask(random.random(X.shape) < 0.1).assign(x0=X["x0"].mask(untested))
    return X, X.fillna(0).to_numpy()[:, :4] @ [0.5, 0.5, -0.4, 0.3] - untested


def treatment_for_half(random: Generator, rows: int) -> tuple[Any, ...]:
    X = normal(random, rows, 10).assign(arm=random.choice(["drug", "placebo"], rows))
    return X, 0.4 * X["x1"] - 1.2 * (X["arm"] == "drug") * (X["x0"] > 0)


def three_way(random: Generator, rows: int) -> tuple[Any, ...]:
    X = normal(random, rows, 10)
    return X, 1.8 * (X[["x0", "x1", "x2"]] > 0).all(axis=1) + 0.6 * np.maximum(X["x3"], X["x4"])


def smooth_surface(random: Generator, rows: int) -> tuple[Any, ...]:
    X = normal(random, rows, 12)
    hidden = np.tanh(X.to_numpy()[:, :6] @ random.normal(0, 0.7, (6, 6)) + random.normal(size=6))
    return X, hidden @ random.choice([-0.6, 0.6], 6)


def bends_among_300(random: Generator, rows: int) -> tuple[Any, ...]:
    X = normal(random, rows, 300)
    return X, 0.9 * X["x7"].abs() + 0.7 * np.cos(2 * X["x150"]) + 0.4 * X["x299"]


def products_among_300(random: Generator, rows: int) -> tuple[Any, ...]:
    X = normal(random, rows, 300)
    return X, 0.6 * X["x7"] * X["x150"] - 0.5 * X["x30"] * X["x31"] + 0.3 * X["x299"]


def crossing_among_300(random: Generator, rows: int) -> tuple[Any, ...]:
    X = normal(random, rows, 300).assign(surgery=random.choice(["no", "yes"], rows))
    return X, 0.5 * X["x0"], np.where(X["surgery"] == "yes", 0.6, 1.7)


def correlated_genes(random: Generator, rows: int) -> tuple[Any, ...]:
    X = normal(random, rows, 1000, 0.9)
    return X, X[["x100", "x400", "x700", "x900"]].to_numpy() @ [0.6, -0.5, 0.5, 0.4]


def many_small_effects(random: Generator, rows: int) -> tuple[Any, ...]:
    X = normal(random, rows, 500)
    return X, X.to_numpy() @ random.normal(0, 0.045, 500)


def two_pathways(random: Generator, rows: int) -> tuple[Any, ...]:
    hidden = random.standard_normal((rows, 12))
    X = normal(random, rows, 960) + 0.7 * np.repeat(hidden, 80, axis=1)
    return X, 0.4 * hidden[:, 0] ** 2 + 0.5 * hidden[:, 1]


def count_of_illnesses(random: Generator, rows: int) -> tuple[Any, ...]:
    ill = random.random((rows, 100)) < random.uniform(0.01, 0.1, 100)
    return pd.DataFrame(np.where(ill, "yes", "no")).add_prefix("x"), 0.3 * ill.sum(axis=1)


def threshold_in_the_tail(random: Generator, rows: int) -> tuple[Any, ...]:
    X = normal(random, rows, 10)
    return X, 1.8 * (X.iloc[:, 0] > 1.7) + 0.3 * X.iloc[:, 1]


def few_bad_hospitals(random: Generator, rows: int) -> tuple[Any, ...]:
    hospital = random.integers(100, size=rows)
    X = normal(random, rows, 5).assign(hospital=[f"H{number}" for number in hospital])
    return X, 1.5 * (hospital % 20 == 0) + 0.4 * X["x0"]


def rare_events(random: Generator, rows: int) -> tuple[Any, ...]:
    X = normal(random, rows, 20, 0.3)
    return X, X.to_numpy()[:, :5] @ [0.7, 0.4, -0.4, 0.3, 0.2], np.full(rows, 1.2), 0.005


def fading_effects(random: Generator, rows: int) -> tuple[Any, ...]:
    """The sicker the patient, the earlier their hazard."""
    X = normal(random, rows, 20)
    score = X.to_numpy() @ random.choice([-0.2, 0.2], 20)
    return X, score, 1.2 * np.exp(-0.25 * score)


def columns(count: int) -> Kind:
    """The same six effects, among ever more columns."""

    def kind(random: Generator, rows: int) -> tuple[Any, ...]:
        X = normal(random, rows, count)
        return X, X.to_numpy()[:, :5] @ [0.6, 0.5, -0.4, 0.3, 0.3] + 0.3 * X["x5"] ** 2

    return kind


# Name: (how it is drawn, training patients).
KINDS: dict[str, tuple[Kind, int]] = {
    "Skewed laboratory values": (skewed_laboratory, 600),
    "Informative blanks": (informative_blanks, 1000),
    "A treatment that works in half": (treatment_for_half, 1500),
    "Three columns acting together": (three_way, 5000),
    "A smooth surface": (smooth_surface, 5000),
    "Effects that fade": (fading_effects, 2000),
    "Rare events": (rare_events, 10_000),
    "A few bad hospitals of 100": (few_bad_hospitals, 3000),
    "Bends among 300 columns": (bends_among_300, 1500),
    "Products among 300 columns": (products_among_300, 1500),
    "Crossing curves among 300 columns": (crossing_among_300, 1500),
    "Small effects in all 500 columns": (many_small_effects, 2000),
    "Two pathways of 12, one U-shaped": (two_pathways, 600),
    "A count of 100 rare illnesses": (count_of_illnesses, 800),
    "A threshold that 4% pass": (threshold_in_the_tail, 1500),
    "Four of 1,000 correlated genes": (correlated_genes, 500),
    **{
        f"Six of {count:,} columns": (columns(count), 600) for count in (20, 60, 61, 200, 201, 2000)
    },
}


def draw(name: str, seed: int) -> tuple[pd.DataFrame, Outcome, pd.DataFrame, np.ndarray]:
    """Training columns and outcome, new patients, and their true risks at `TIMES`."""
    (kind, patients), random = KINDS[name], np.random.default_rng(seed)
    X, log_ratio, *given = kind(random, patients + NEW)
    shape = given[0] if given else np.full(len(X), 1.2)
    rate = given[1] if len(given) > 1 else 0.4
    rate = rate * np.exp(np.asarray(log_ratio - np.mean(log_ratio)))
    onset = (random.exponential(size=len(X)) / rate) ** (1 / shape)
    lost = random.uniform(0.3, 4, len(X))
    outcome = Outcome.of(np.minimum(onset, lost), onset <= lost).take(slice(patients))
    truth = -np.expm1(-rate[:, None] * TIMES ** shape[:, None])
    return X[:patients], outcome, X[patients:], truth[patients:]


def recovered(risk: np.ndarray, truth: np.ndarray) -> float:
    """The share of the variance in true risk: 1 is the truth, and 0 the same risk for all."""
    return float(1 - np.square(risk - truth).mean() / truth.var(axis=0).mean())

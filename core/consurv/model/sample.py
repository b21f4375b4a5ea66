"""The patients that features are learnt from: all, unless there are very many."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from consurv.errors import InputError
from consurv.model.components import Components, leading_axes, moments, standardise
from consurv.model.frames import Levels, read_numbers, split_by_kind
from consurv.observed import expected_events
from consurv.outcome import Outcome

MOST_ROWS, MOST_CELLS = 100_000, 100_000_000
ALL_DETAILED = 60  # in a table of up to this many columns, none needs picking out


@dataclass(frozen=True, eq=False)
class Sample:
    names: tuple[str, ...]
    numbers: list[str]
    values: np.ndarray  # (patients, numbers)
    texts: dict[str, Levels]
    outcome: Outcome | None
    censored_weight: float  # how many censored patients each one here stands for
    worth: float = 1.0  # of a patient as evidence: a half where each is entered twice

    def number_columns(self, chosen: set[str]) -> dict[str, np.ndarray]:
        return {name: self.values[:, j] for j, name in enumerate(self.numbers) if name in chosen}

    @cached_property
    def wide(self) -> tuple[Components, np.ndarray]:
        """Every number column in brief, and their standardised values, (numbers, patients)."""
        mean, spread = moments(self.values)
        standard = standardise(self.values, mean, spread)
        axes = np.empty((len(self.numbers), 0), "float32")
        if len(self.numbers) > ALL_DETAILED:
            axes = leading_axes(standard, as_clusters=self.outcome is not None)
        return Components(tuple(self.numbers), mean, spread, axes), np.ascontiguousarray(standard.T)

    @cached_property
    def clusters(self) -> np.ndarray:
        """The components' scores, (components, patients)."""
        return self.wide[0].axes.T @ self.wide[1]


def draw_sample(
    frame: pd.DataFrame, outcome: Outcome | None, group: np.ndarray | None = None
) -> Sample:
    """Of very many patients it keeps events first, and weights the censored to make up for it."""
    most, weight = int(np.clip(MOST_CELLS // frame.shape[1], 5000, MOST_ROWS)), 1.0
    worth = 1.0 if group is None or outcome is None else _worth(frame, outcome, group)
    if len(frame) > most:
        censored = np.zeros(len(frame), bool) if outcome is None else outcome.censored
        ended = int(np.count_nonzero(~censored))
        share = float(np.clip(most / 2 / max(ended, 1), most / len(frame), 1))
        censored_share = min((most - share * ended) / max(len(frame) - ended, 1), share)
        drawn = np.random.default_rng(0).random(len(frame))
        rows = drawn < np.where(censored, censored_share, share)
        frame, outcome = frame[rows], outcome and outcome.take(rows)
        weight = share / max(censored_share, 1e-9)
    numbers, texts = split_by_kind(frame)
    values = read_numbers(frame, numbers)
    if np.isnan(values).all() and all(levels.texts == [""] for levels in texts.values()):
        raise InputError("Every column of X is blank. Give at least one predictor with values.")
    return Sample(tuple(frame.columns), numbers, values, texts, outcome, weight, worth)


def _worth(frame: pd.DataFrame, outcome: Outcome, group: np.ndarray) -> float:
    """One over the design effect: how much groups enlarge the variance of the columns' scores."""
    columns = frame.iloc[:MOST_ROWS, :ALL_DETAILED].items()
    ranks = pd.DataFrame(
        {
            name: pd.Series(pd.factorize(own, sort=own.dtype.kind in "biuf")[0])
            for name, own in columns
        }
    ).rank(pct=True)
    residual = (outcome.event - expected_events(outcome))[:MOST_ROWS]
    scores = (ranks - ranks.mean()).mul(residual, axis=0)
    scores -= scores.mean()
    together = scores.groupby(group[:MOST_ROWS]).sum()
    alone, pooled = (float(np.square(one.to_numpy()).sum()) for one in (scores, together))
    return alone / pooled if pooled > alone else 1.0

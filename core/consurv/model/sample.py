"""The patients that features are learnt from: all, unless there are very many."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from consurv.errors import InputError
from consurv.model.components import Components, leading_axes, moments, standardise
from consurv.model.frames import Levels, read_numbers, split_by_kind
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

    def number_columns(self, chosen: set[str]) -> dict[str, np.ndarray]:
        return {name: self.values[:, j] for j, name in enumerate(self.numbers) if name in chosen}

    @cached_property
    def wide(self) -> tuple[Components, np.ndarray]:
        """Every number column in brief, and their standardised values, (numbers, patients)."""
        mean, spread = moments(self.values)
        standard = standardise(self.values, mean, spread)
        axes = np.empty((len(self.numbers), 0), "float32")
        if len(self.numbers) > ALL_DETAILED:
            axes = leading_axes(standard, denoised=self.outcome is not None)
        return Components(tuple(self.numbers), mean, spread, axes), np.ascontiguousarray(standard.T)


def draw_sample(frame: pd.DataFrame, outcome: Outcome | None) -> Sample:
    """Of very many patients it keeps events first, and weights the censored to make up for it."""
    most, weight = int(np.clip(MOST_CELLS // frame.shape[1], 5000, MOST_ROWS)), 1.0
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
    return Sample(tuple(frame.columns), numbers, values, texts, outcome, weight)

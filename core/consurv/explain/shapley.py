"""Each original column's Shapley contribution to a patient's risk.

A walk starts at a patient of the cohort and takes over the explained patient's values one column
at a time; each column is credited with the change in risk at its step (Štrumbelj and Kononenko
2014). The steps of a walk add up to the whole change, so any average of walks does too. Every
order is also walked backwards, which makes interactions of two columns exact.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from consurv.errors import InputError
from consurv.explain.coding import Coding
from consurv.explain.reference import Reference, representatives
from consurv.study.model import NEW
from consurv.study.progress import OnProgress, Progress
from consurv.study.records import Study

MOST_STARTS = 48
FEWEST_STARTS = 8
CELLS_A_PATIENT = 400_000  # fewer starts where columns are many
MOST_CELLS_A_FILE = 1_000_000_000

type Risk = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Explanation:
    """`baseline` plus a row of `effects` is that patient's `risk`."""

    baseline: np.ndarray  # (patients,): the cohort's average held-out risk
    effects: pd.DataFrame  # a row a patient, a column a predictor
    risk: np.ndarray


def explain(
    study: Study,
    reference: Reference,
    frame: pd.DataFrame,
    time: float,
    fold: ArrayLike = NEW,
    on_progress: OnProgress = lambda step: None,
) -> Explanation:
    """The risks by `time` of the patients in `frame`; all NaN past the longest follow-up.

    `fold` is as in `Model`. A patient's result does not depend on who else is in `frame`.
    """
    check_explainable(reference, len(frame))
    model, coding = study.model(reference.method), Coding.of(reference.frame, frame)
    folds = np.broadcast_to(fold, len(frame))
    risk = model.risk(frame, time, folds)
    baseline = np.full(len(frame), np.nan)
    effects = np.full((len(frame), len(coding.names)), np.nan)
    if time <= model.longest_follow_up:
        average = float(study.held_out(reference.method).curves.mean_risk(time))
        starts = reference.values[representatives(reference, _starts(reference))]
        player, done = _players(reference), 0
        batch = max(coding.rows_a_call // (2 * len(starts) * (player.max() + 1)), 1)
        for own in np.unique(folds):

            def predict(values: np.ndarray, own: int = own) -> np.ndarray:
                return model.risk(coding.frame(values), time, own)

            start_risk = predict(starts)
            weights, members = _weights(start_risk, average), np.flatnonzero(folds == own)
            baseline[members] = average if np.ptp(start_risk) > 1e-6 else start_risk.mean()
            for first in range(0, len(members), batch):
                rows = members[first : first + batch]
                values = coding.matrix(frame.iloc[rows])
                steps = _walk(predict, coding, player, starts, start_risk, values, risk[rows])
                effects[rows] = _by_column(reference, player, values, weights @ steps)
                done += len(rows)
                tenths = 10 * done // len(frame)
                on_progress(Progress(tenths / 10, f"Explained {tenths} in 10 of the patients"))
    return Explanation(baseline, pd.DataFrame(effects, columns=coding.names), risk)


def check_explainable(reference: Reference, patients: int) -> None:
    """Refuse at once a file whose explanations would take hours."""
    most = MOST_CELLS_A_FILE // (_starts(reference) * _cells_a_start(reference))
    most = int(float(f"{max(most, 1):.1g}"))
    if patients > most:
        raise InputError(
            f"With this study's predictors, up to {most:,} patients can be explained at a time, "
            f"and the file has {patients:,}. Split the file, or ask for the risks alone."
        )


def _cells_a_start(reference: Reference) -> int:
    return 2 * (len(reference.leading) + 1) * max(reference.values.shape[1], 16)


def _starts(reference: Reference) -> int:
    return int(np.clip(CELLS_A_PATIENT // _cells_a_start(reference), FEWEST_STARTS, MOST_STARTS))


def _players(reference: Reference) -> np.ndarray:
    """For each column, the step that it moves in: its own, or a last one that the rest share."""
    player = np.full(reference.values.shape[1], len(reference.leading))
    player[reference.leading] = np.arange(len(reference.leading))
    return player


def _weights(start_risk: np.ndarray, average: float) -> np.ndarray:
    """The weights nearest to equal under which the starts have the cohort's average risk."""
    centred = start_risk - start_risk.mean()
    if np.ptp(start_risk) <= 1e-6:
        return np.full(len(centred), 1 / len(centred))
    return 1 / len(centred) + centred * (average - start_risk.mean()) / (centred @ centred)


def _walk(
    predict: Risk,
    coding: Coding,
    player: np.ndarray,
    starts: np.ndarray,
    start_risk: np.ndarray,
    values: np.ndarray,
    risk: np.ndarray,
) -> np.ndarray:
    """Each player's change in risk, (patients, starts, players), as the mean of both directions."""
    players = player.max() + 1
    turn = np.random.default_rng(0).random((len(starts), players)).argsort(axis=1)
    turn = np.vstack([turn, players - 1 - turn])  # (walks, players): when each one moves
    starts, start_risk = np.vstack([starts, starts]), np.tile(start_risk, 2)

    # A step that changes no value needs no prediction, and neither does the last that changes one.
    own, other = values[:, None], starts[None]
    differs = (own != other) & ~(np.isnan(own) & np.isnan(other))
    moves = (differs.astype(np.float32) @ np.eye(players, dtype=np.float32)[player]) > 0
    moves = np.take_along_axis(moves, turn.argsort(axis=1)[None], axis=2)
    made = moves.cumsum(axis=2)
    arrived = made == made[..., -1:]
    patient, walk, step = np.nonzero(moves & ~arrived)

    path = np.empty((len(values), len(turn), players + 1))  # the risk after 0, 1, ... changes
    path[..., 0] = start_risk
    for first in range(0, len(step), coding.rows_a_call):
        p, w, s = (index[first : first + coding.rows_a_call] for index in (patient, walk, step))
        taken = (turn[w] <= s[:, None])[:, player]
        path[p, w, made[p, w, s]] = predict(np.where(taken, values[p], starts[w]))
    after = np.where(arrived, risk[:, None, None], np.take_along_axis(path, made, axis=2))
    changes = np.diff(after, axis=2, prepend=path[..., :1])
    forwards, backwards = np.split(np.take_along_axis(changes, turn[None], axis=2), 2, axis=1)
    return (forwards + backwards) / 2


def _by_column(
    reference: Reference, player: np.ndarray, values: np.ndarray, effects: np.ndarray
) -> np.ndarray:
    """Divide the shared step among its columns, by the linear summary of the model."""
    by_column = effects[:, player]
    if reference.slopes is not None:
        rest = player == len(reference.leading)
        linear = np.nan_to_num((values - reference.centre) * reference.slopes)[:, rest]
        size = np.abs(linear) + 1e-300
        left_over = effects[:, -1:] - linear.sum(axis=1, keepdims=True)
        by_column[:, rest] = linear + left_over * (size / size.sum(axis=1, keepdims=True))
    return by_column

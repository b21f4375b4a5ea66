"""Predicted survival curves on one time grid."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Curves:
    """Straight between the grid's times; the last value is carried forward."""

    times: np.ndarray  # (times,), rising from 0
    survival: np.ndarray  # (patients, times), float32

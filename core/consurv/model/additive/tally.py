"""A count of each patient's findings, such as other illnesses or mutations.

Each is too rare to show its own effect, but their number can matter a great deal. A finding is the
rarer of a column's two values, so the count does not depend on how they are coded.
"""

import numpy as np

from consurv.model.frames import Levels

FEWEST_FINDINGS = 4
ODDS_AGAINST = 2  # of a value, for it to be a finding
FIRST_PATIENTS = 100


def number_findings(x: np.ndarray) -> np.ndarray:
    """The weight that makes each row of `x` count its finding. Rows are centred, and blanks 0."""
    weights = np.zeros(len(x))
    steps = np.count_nonzero(np.diff(np.sort(x[:, :FIRST_PATIENTS])), axis=1)
    rows = x[steps < 3]
    high, low = rows.max(axis=1), rows.min(axis=1)
    two = ((rows == high[:, None]) | (rows == low[:, None]) | (rows == 0)).all(axis=1)
    side = 1.0 * (high > -ODDS_AGAINST * low) - (-low > ODDS_AGAINST * high)
    weights[steps < 3] = two * side / np.maximum(high - low, 1e-9)
    return weights


def text_finding(column: Levels) -> np.ndarray:
    """1 for the level that is a finding, if any, and 0 for the others."""
    counts = np.where([text != "" for text in column.texts], column.counts, 0)
    rare = (counts > 0) & (ODDS_AGAINST * counts < counts.max())
    return 1.0 * rare * (np.count_nonzero(counts) == 2)

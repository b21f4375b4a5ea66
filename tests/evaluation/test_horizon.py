import re

import numpy as np
import pytest

from consurv.errors import InputError
from consurv.evaluation.horizon import check_horizon, default_horizon, latest_horizon, round_ticks
from consurv.outcome import Outcome
from consurv.words import duration

SPREAD, EVENT = np.linspace(0, 1, 500), np.arange(500) % 2 == 0


def ending(time):
    return Outcome.of(time, EVENT)


@pytest.mark.parametrize(
    ("longest", "unit", "expected"),
    [
        (7, "years", 5),
        (20, "years", 5),
        (40, "years", 10),  # an eighth of the events come within 5 years
        (2600, "days", 1826.25),
        (85, "months", 60),
        (1000, "days", 730.5),
        (35, "days", 30),
        (0.2, "years", 0.1),
        (85, None, 50),
        (0.05, "hours", 0.03),
    ],
)
def test_default_is_round_and_supported(longest, unit, expected):
    assert default_horizon(ending(SPREAD * longest), unit) == expected
    check_horizon(ending(SPREAD * longest), expected)


def test_follow_up_cut_off_at_five_years_of_365_days():
    assert default_horizon(ending(np.minimum(SPREAD * 4000, 1825)), "days") == 1825


def test_default_comes_after_the_first_event():
    time = 70 + SPREAD * 20
    assert default_horizon(ending(time)) > 70


@pytest.mark.parametrize("horizon", [7, 0, -1, np.nan, np.inf])
def test_a_refusal_names_a_horizon_that_is_accepted(horizon):
    time = SPREAD * 6.99999
    with pytest.raises(InputError) as refusal:
        check_horizon(ending(time), horizon, "years")
    named = float(re.search(r"latest supported horizon is (\S+) years", str(refusal.value))[1])
    check_horizon(ending(time), named)
    assert named == pytest.approx(latest_horizon(ending(time)), rel=1e-3)
    assert np.count_nonzero(time >= latest_horizon(ending(time))) == 10


def test_no_follow_up_is_refused():
    with pytest.raises(InputError, match="time column"):
        default_horizon(ending(SPREAD * 0))


def test_words_and_ticks():
    times = [(1826.25, "days"), (12, "months"), (90, "days"), (4.99, "years"), (50, None)]
    words = ["5 years", "1 year", "90 days", "4.99 years", "50 time units"]
    assert [duration(*time) for time in times] == words
    assert round_ticks(0.35).tolist() == [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35]
    assert round_ticks(1500, "days").tolist() == [0, 365.25, 730.5, 1095.75, 1461]
    assert round_ticks(100, "months").tolist() == [0, 24, 48, 72, 96]

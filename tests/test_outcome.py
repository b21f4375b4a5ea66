import numpy as np
import pandas as pd
import pytest

from consurv import InputError, Outcome


@pytest.mark.parametrize(
    ("time", "status", "message"),
    [
        ([1, -2], [0, 1], "holds -2"),
        ([1, np.nan], [0, 1], "holds nan"),
        ([1, "soon"], [0, 1], "holds 'soon'"),
        ([1, 2], [0, np.nan], "holds nan"),
        ([1, 2], ["dead", "alive"], "holds 'dead'"),
        ([1, 2], [0, 0.5], "holds 0.5"),
        ([1, 2], [0, -1], "holds -1"),
        ([1, 2], [1, 2], "only 1, 2"),  # R's coding, in which 1 is censored
        ([1, 2], [0, 2], "only 0, 2"),
        ([1, 2, 3], [0, 1, 9], "only 0, 1, 9"),
        ([1, 2, 3], [0, 1], "one status for each"),
    ],
)
def test_what_cannot_be_read_is_refused_by_its_value(time, status, message):
    with pytest.raises(InputError, match=message):
        Outcome.of(time, status)


def test_causes_that_nobody_had_can_be_stated():
    outcome = Outcome.of([1, 2], [1, 2], causes=2)
    assert (outcome.events, outcome.take([0]).causes) == (1, 2)


def test_a_target_with_an_entry_is_refused():
    with pytest.raises(InputError, match="entry"):
        Outcome.of_target(pd.DataFrame({"time": [2], "event": [1], "entry": [1]}))


def test_status_at_a_time_counts_a_censoring_there_as_event_free():
    outcome = Outcome.of([1, 5, 5, 5, 3, 9], [0, 0, 1, 2, 1, 1])
    status = outcome.status_at(5)
    assert np.flatnonzero(status.event).tolist() == [2, 4]
    assert np.flatnonzero(status.competing).tolist() == [3]
    assert np.flatnonzero(status.event_free).tolist() == [1, 5]
    assert outcome.status_at([0, 5]).event_free.sum(axis=0).tolist() == [6, 2]
    assert outcome.at_risk([0, 5, 6]).tolist() == [6, 4, 1]

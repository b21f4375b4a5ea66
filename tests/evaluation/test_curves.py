import numpy as np
from pytest import approx

from consurv.curves import BLOCK_ROWS, Curves

CURVES = Curves.of_survival(
    np.array([0.0, 2, 6]), np.array([[1, 0.5, 0.25], [1, 1, 0]], np.float32)
)


def test_curves_are_straight_between_times_and_flat_after_the_last():
    assert CURVES.event_free([0, 1, 4, 99]).tolist() == [[1, 0.75, 0.375, 0.25], [1, 1, 0.5, 0]]
    assert CURVES.event_free(1).tolist() == [0.75, 1]
    assert CURVES.event_free_at_own([1, 4]).tolist() == [0.75, 0.5]


def test_time_lost_is_the_area():
    assert CURVES.time_lost(1) == approx([0.125, 0])
    assert CURVES.time_lost(4) == approx([0.5 + 1.125, 0.5])
    assert CURVES.time_lost(8) == approx([0.5 + 2.5 + 1.5, 2 + 2])


def test_some_patients():
    assert CURVES.take([1]).event_free(4).tolist() == [0.5]
    assert CURVES.mean_risk([1]) == approx([0.125])
    assert CURVES.mean_risk([1], np.array([True, False])) == approx([0.25])


def test_equal_curves_stay_tied_across_blocks():
    times = np.linspace(0, 1, 83)
    same = Curves.of_survival(
        times, np.tile(np.exp(-times).astype(np.float32), (BLOCK_ROWS + 3, 1))
    )
    assert len(np.unique(same.time_lost(0.77))) == 1
    assert len(np.unique(same.event_free(0.77))) == 1


def test_causes_are_read_apart_and_share_what_is_not_event_free():
    curves = Curves(np.array([0.0, 2]), np.array([[[0, 0.2], [0, 0.5]]]))
    assert [curves.risk(1)[0], curves.risk(1, cause=2)[0]] == approx([0.1, 0.25])
    assert curves.event_free(2) == approx([0.3])
    assert curves.event_free_at_own([1]) == approx([0.65])
    assert curves.time_lost(2) == approx([0.2])

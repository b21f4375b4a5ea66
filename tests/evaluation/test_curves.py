import numpy as np
from pytest import approx

from consurv.curves import BLOCK_ROWS, Curves

CURVES = Curves(np.array([0.0, 2, 6]), np.array([[1, 0.5, 0.25], [1, 1, 0]], np.float32))


def test_curves_are_straight_between_times_and_flat_after_the_last():
    assert CURVES.at([0, 1, 4, 99]).tolist() == [[1, 0.75, 0.375, 0.25], [1, 1, 0.5, 0]]
    assert CURVES.at(1).tolist() == [0.75, 1]
    assert CURVES.at_own([1, 4]).tolist() == [0.75, 0.5]


def test_restricted_mean_is_the_area():
    assert CURVES.restricted_mean(1) == approx([0.875, 1])
    assert CURVES.restricted_mean(4) == approx([1.5 + 0.875, 2 + 1.5])
    assert CURVES.restricted_mean(8) == approx([1.5 + 1.5 + 0.5, 2 + 2])


def test_some_patients():
    assert CURVES.take([1]).at(4).tolist() == [0.5]
    assert CURVES.mean_at([1]) == approx([0.875])
    assert CURVES.mean_at([1], np.array([True, False])) == approx([0.75])


def test_equal_curves_stay_tied_across_blocks():
    times = np.linspace(0, 1, 83)
    same = Curves(times, np.tile(np.exp(-times).astype(np.float32), (BLOCK_ROWS + 3, 1)))
    assert len(np.unique(same.restricted_mean(0.77))) == 1
    assert len(np.unique(same.at(0.77))) == 1

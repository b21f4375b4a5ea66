"""Who is in a region, and what sets them apart."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.path import Path

from consurv.embedding.regions import differences, within

INSIDE, OUTSIDE = np.arange(4), np.arange(4, 10)


@pytest.mark.parametrize("seed", range(10))
def test_a_tangled_lasso_holds_the_points_that_matplotlib_finds(seed):
    random = np.random.default_rng(seed)
    xy, corners = random.normal(size=(2000, 2)), random.normal(size=(3 + 4 * seed, 2))
    expected = Path(corners).contains_points(xy)
    assert expected.any()
    assert (within(xy, tuple(map(tuple, corners))) == expected).all()


def test_level_edges_and_outlines_without_area():
    xy = np.array([[0.5, 0.5], [1.5, 0.5], [-1, 1], [-1, 0]])
    assert within(xy, ((0, 0), (1, 0), (1, 1), (0, 1))).tolist() == [True, False, False, False]
    assert not within(xy, ()).any()
    assert not within(xy, ((0, 0), (1, 1))).any()


def test_differences_match_a_hand_calculation_and_come_largest_first():
    frame = pd.DataFrame(
        {
            "sex": pd.Categorical([*"mmmf", *"mmffff"]),
            "age": [1.0, 2, 3, 4, 4, 5, 6, 7, 8, 9],
        }
    )
    age, sex = differences(frame, INSIDE, OUTSIDE)
    assert (age.column, age.level, age.inside, age.outside) == ("age", None, 2.5, 6.5)
    assert age.standardised == pytest.approx(-4 / np.sqrt((5 / 3 + 3.5) / 2))
    assert (sex.level, sex.inside) == ("m", 0.75)
    assert sex.standardised == pytest.approx((3 / 4 - 1 / 3) / np.sqrt((3 / 16 + 2 / 9) / 2))


def test_blanks_constants_and_complete_separation():
    frame = pd.DataFrame(
        {
            "constant": [0.1] * 10,
            "unmeasured": [np.nan] * 3 + [5.0, 1, 2, 3, 4, 5, 6],
            "apart": [1.0] * 4 + [0.0] * 6,
        }
    )
    apart, unmeasured, constant = differences(frame, INSIDE, OUTSIDE)
    assert (apart.column, apart.standardised) == ("apart", np.inf)
    assert (unmeasured.level, unmeasured.inside, unmeasured.outside) == ("(blank)", 0.75, 0)
    assert constant.standardised == 0
    assert differences(frame, np.arange(10), np.arange(0)) == []
    assert differences(frame[[]], INSIDE, OUTSIDE) == []

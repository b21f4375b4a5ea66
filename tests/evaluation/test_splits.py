import numpy as np
import pandas as pd
import pytest

from consurv.errors import InputError
from consurv.evaluation.splits import parse_cuts, split_column


def sizes(split):
    return {label: mask.sum() for label, mask in split.members().items()}


def test_quantile_cuts_are_short_and_labels_are_true():
    values = np.random.default_rng(0).normal(60, 10, 3000)
    split = split_column(values, groups=3)
    low, high = split.cuts
    assert (low, high) == (round(low, 1), round(high, 1))
    assert split.labels == (f"< {low:g}", f"{low:g} to < {high:g}", f"≥ {high:g}")
    assert (split.codes == (values >= low).astype(int) + (values >= high)).all()
    assert np.bincount(split.codes) == pytest.approx([1000] * 3, abs=30)


def test_tied_values_stay_together_at_either_end():
    nodes = np.r_[np.zeros(80), np.arange(1, 21)]
    assert sizes(split_column(nodes, groups=3)) == {"< 1": 80, "≥ 1": 20}
    assert sizes(split_column(20 - nodes, groups=3)) == {"< 20": 20, "≥ 20": 80}


def test_typed_cuts_blanks_and_empty_ranges():
    split = split_column(np.array([40, 50, 64.9, 65, np.nan]), cuts=parse_cuts("65; 50, 200"))
    assert sizes(split) == {"< 50": 1, "50 to < 65": 2, "65 to < 200": 1, "(blank)": 1}


def test_few_numbers_split_by_value():
    assert sizes(split_column(np.array([3.0, 1, 1, np.nan]))) == {"1": 2, "3": 1, "(blank)": 1}
    assert sizes(split_column(np.full(3, np.nan))) == {"(blank)": 3}


def test_rare_levels_are_pooled():
    sites = [f"site {i:02}" for i in range(20) for _ in range(i + 1)]
    found = sizes(split_column(pd.Series([*sites, None], dtype="category")))
    largest = {f"site {i:02}": i + 1 for i in range(9, 20)}
    assert found == {**largest, "(9 other levels)": 45, "(blank)": 1}


@pytest.mark.parametrize(
    "text", ["1,000", "1,2", "50, 62,5", "1 000", "1,000.5", "1.000,5", "0,5;2"]
)
def test_what_may_be_one_number_never_becomes_two_cuts(text):
    with pytest.raises(InputError, match="one number or several"):
        parse_cuts(text)


def test_cuts_that_are_clearly_apart():
    assert parse_cuts("1, 2.5;-3 100, 1000,") == (-3, 1, 2.5, 100, 1000)
    with pytest.raises(InputError, match="categories"):
        split_column(pd.Series(["a", "b"]), cuts=[1])


@pytest.mark.parametrize("text", ["fifty", "nan", "1 2 3 4 5 6 7 8 9 10 11 12"])
def test_bad_cuts_are_refused(text):
    with pytest.raises(InputError):
        split_column(np.arange(10), cuts=parse_cuts(text))

"""Codes for a blank, and reading a later file as the first was read."""

import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from consurv.cohort.columns import column_names
from consurv.cohort.formats.blanks import marked_missing
from consurv.cohort.predictor import Predictor
from consurv.cohort.screening.codes import find_codes
from consurv.cohort.screening.stored import read_predictor
from tests.cohort.samples import read, simulated
from tests.simulate import table_of

BASE, RANDOM = simulated(), np.random.default_rng(3)
N = len(BASE)
BMI, AGE = RANDOM.normal(27, 4, N).round(1), RANDOM.integers(30, 91, N)
COUNTS, GRADE = RANDOM.poisson(1, N).clip(0, 4), RANDOM.integers(1, 4, N)
COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "Féminin") for form in ("NFC", "NFD"))


@pytest.mark.parametrize(
    ("others", "added", "codes"),
    [
        (BMI, [999], (999,)),
        (BMI, [99.9, 99.9, -9], (-9, 99.9)),
        (BMI, [998, 999], (998, 999)),
        (GRADE + 2004, [9] * 30, (9,)),
        (GRADE, [9], (9,)),
        (AGE, [-1] * 5, (-1,)),
        (COUNTS, [-7, -8, -9], (-9, -8, -7)),
        (BMI - 27, [-999], (-999,)),
        (AGE, [99] * 4, ()),
        ((BMI - 27) / 20, [-2] * 3, ()),
        (BMI, [250], ()),
        (BMI, [888], ()),
        (COUNTS, [9], ()),
        (COUNTS, [-1] * 40, ()),
        (GRADE - 1, [-2] * 9, ()),
        ((BMI - 27).round(), [-24], ()),
        (RANDOM.lognormal(3, 1.3, N), [999], ()),
        (np.ones(N), [9] * 50, ()),
    ],
)
def test_only_codes_beyond_a_wide_gap_are_found(others, added, codes):
    assert find_codes(np.r_[others, added, np.nan]) == codes


def test_a_label_marks_a_blank_in_any_language_but_not_the_end_of_a_scale():
    scale = np.r_[np.arange(9.0), 9, 90, 999]
    labels = [(0, "keine"), (9, "sehr stark"), (90, "90 oder mehr"), (999, "nicht erhoben")]
    assert marked_missing(scale, [], labels) == [999]
    assert marked_missing(scale, [(80, np.inf)], []) == [90, 999]
    assert marked_missing(np.array([0, 0, 2.0]), [], [(2, "tot")]) == []


def again(frame, predictor, **options):
    table = table_of(frame)
    return list(read_predictor(table.frame[predictor.name], predictor, table, **options))


def test_a_code_is_blanked_with_a_note_stored_and_can_be_kept():
    frame = BASE.assign(bmi=np.r_[999, BMI[1:]], time=np.r_[99999, BASE["time"][1:]])
    cohort = read(frame)
    bmi = cohort.reading.predictors[-1]
    assert cohort.predictors["bmi"].isna().sum() == 1 and "999" in cohort.reading.notes[0]
    assert cohort.outcome.time.max() == 99999
    np.testing.assert_array_equal(again("bmi,y\n999,1\n-9,1\n", bmi), [np.nan, -9])

    kept = read(frame, keep_codes=("bmi",)).reading.predictors[-1]
    np.testing.assert_array_equal(again(frame, kept), frame["bmi"])


@pytest.mark.parametrize("mask", ["  /  /  ", "99/99/9999", "0000-00-00", "__.__.____"])
def test_a_date_mask_is_blank(mask):
    frame = table_of(f"seen,nodes\n13/01/2020,0/0/0\n{mask},1/2/x\n9/9/99,2/x/x\n").frame
    assert list(frame.isna().sum()) == [1, 0]


def test_classification_codes_are_categories():
    codes = np.resize(8000 + 10 * np.arange(12), N)
    cohort = read(BASE.assign(x=[f"{code}/3" for code in codes], icd_o_3=codes))
    assert [len(one.levels) for one in cohort.reading.predictors[2:]] == [12, 12]


def test_unicode_spellings_are_one_level_except_for_a_predictor_stored_with_both():
    frame = BASE.assign(x=np.resize([COMPOSED, DECOMPOSED, "m"], N))
    merged = read(frame).reading.predictors[-1]
    assert merged.levels == (COMPOSED, "m")
    assert again(f"x,y\n{DECOMPOSED},1\n", merged) == [COMPOSED]
    apart = Predictor("x", "category", levels=(COMPOSED, DECOMPOSED, "m"))
    assert again(frame, apart) == list(frame["x"])


def test_a_date_predictor_reads_its_own_file_and_one_row_of_it():
    frame = BASE.assign(seen=[f"{i % 12 + 1:02}/{i % 7 + 1:02}/2020" for i in range(N)])
    cohort = read(frame, include=("seen",), date_order="month-first")
    seen, years = cohort.reading.predictors[-1], list(cohort.predictors["seen"])
    assert again(frame, seen) == years
    assert again(frame[1:2], seen) == years[1:2]
    assert again("seen,y\n13/01/2020,1\n", seen) == pytest.approx([2020.03], abs=0.01)
    format_1 = replace(seen, is_date=False, date_order=None, tidied=False)
    assert again(frame, format_1, date_order="month-first") == years


def test_what_is_stored_is_no_one_patient_s_value():
    marker = RANDOM.lognormal(size=N).round(5)
    cohort = read(BASE.assign(x=["Mr Smith's, lost", *marker[1:]], grade=GRADE))
    x, grade = cohort.reading.predictors[2:]
    assert 0 <= x.low <= marker.min() and marker.max() < x.high < 1.1 * marker.max()
    assert x.plausible == pytest.approx(np.quantile(marker, [0.05, 0.5, 0.95]), rel=0.1)
    assert not np.isin([x.low, x.high, *x.plausible], marker).any()
    assert x.blanks and not x.without(()).blanks
    assert (grade.low, grade.high, grade.plausible) == (1, 3, (1, 2, 3))


def test_dates_that_are_left_out_are_kept_to_the_month_but_split_nothing():
    cohort = read(BASE.assign(seen=pd.date_range("2020-01-10", periods=N, freq="5D")))
    assert cohort.descriptors["seen"][0] == 2020
    assert column_names(cohort) == ["age", "sex"]

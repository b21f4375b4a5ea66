import numpy as np
import pandas as pd
import pytest

from consurv.cohort.records import Choices
from consurv.errors import InputError
from consurv.matching.columns import (
    Mapping,
    flag_rows,
    match_cohort,
    match_patients,
    unmatched_levels,
)
from tests.cohort.samples import read, simulated
from tests.simulate import table_of

FRAME = simulated(90).assign(site=np.resize(["01", "02", "X"], 90))
STUDY = read(FRAME).reading


def test_the_study_s_own_file_matches_itself():
    frame = FRAME.assign(
        crp=["<0.1", "lost", *np.linspace(1, 2, 88)], mm=[f"{i % 20} mm" for i in range(90)]
    )
    cohort = read(frame)
    new = match_patients(table_of(frame), cohort.reading)
    pd.testing.assert_frame_equal(new.predictors, cohort.predictors)
    assert set(new.flags) == {""}


def test_order_case_and_numbers_as_levels_do_not_matter():
    new = match_patients(table_of("Site,id,SEX,age\n1,07,MALE,60\n2,07,Female,\n"), STUDY)
    assert list(new.ids) == ["07", "07"]
    assert new.predictors[["sex", "site"]].to_numpy().tolist() == [["male", "01"], ["female", "02"]]
    assert list(new.flags) == ["", ""]


def test_what_the_study_never_saw_is_flagged_on_its_row():
    new = match_patients(table_of("age,sex,site\n60,male,X\n200,other,X\nNA,NA,NA\n"), STUDY)
    assert new.ids is None
    assert new.flags[0] == ""
    assert "age is 200, outside" in new.flags[1]
    assert 'sex has the level "other"' in new.flags[1]
    assert new.flags[2] == "every predictor is blank"
    typed = pd.DataFrame({"age": [1.0, None], "sex": ["male", None], "site": ["X", "X"]})
    assert [bool(flag) for flag in flag_rows(typed, STUDY.predictors)] == [True, False]


def test_a_missing_column_or_text_for_a_number_is_named():
    with pytest.raises(InputError, match='"sex" and "site"'):
        match_patients(table_of("age,x\n60,1\n"), STUDY)
    with pytest.raises(InputError, match='"age" holds text, such as "old"'):
        match_patients(table_of("age,sex,site\nold,male,X\n"), STUDY)


def test_a_second_cohort_is_mapped_and_not_screened():
    table = table_of("years_old,sex,site,time,event\n50,1,X,5,1\n60,2,X,,1\n70,2,X,9,0\n")
    columns = {"age": "years_old"}
    assert unmatched_levels(table, STUDY, Mapping(columns)) == {"sex": ["1", "2"]}
    mapping = Mapping(columns, {"sex": {"1": "male", "2": "female"}})
    cohort = match_cohort(table, Choices(), STUDY, mapping)
    assert cohort.predictors.to_numpy().tolist() == [[50, "male", "X"], [70, "female", "X"]]
    assert list(cohort.outcome.time) == [5, 9]
    with pytest.raises(InputError, match="part of the outcome"):
        match_cohort(table, Choices(), STUDY, Mapping({"age": "time"}))

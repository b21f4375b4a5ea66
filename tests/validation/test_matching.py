import shlex

import numpy as np
import pandas as pd
import pytest

from consurv.errors import InputError
from consurv.matching.bands import bands_for, in_bands
from consurv.matching.columns import flag_rows, match_predictors, unmatched_values
from consurv.matching.mapping import Mapping, mapping_of
from consurv.matching.patients import match_patients
from consurv.matching.questions import UnseenValues
from consurv.study.model import NEW
from tests.cohort.samples import read, simulated
from tests.simulate import clinical_cohort, table_of

FRAME = simulated(90).assign(site=np.resize(["01", "02", "X"], 90))
STUDY = read(FRAME).reading


def matched(source, reading=STUDY, **options):
    return match_predictors(table_of(source), reading, mapping_of(reading, **options))


def test_the_study_s_own_file_matches_itself():
    frame = FRAME.assign(
        crp=["<0.1", "lost", *np.linspace(1, 2, 88)], mm=[f"{i % 20} mm" for i in range(90)]
    )
    cohort = read(frame)
    new = matched(frame, cohort.reading)
    pd.testing.assert_frame_equal(new, cohort.predictors)
    assert set(flag_rows(new, cohort.reading.predictors)) == {""}


def test_order_case_and_numbers_as_levels_do_not_matter():
    new = matched("Site,id,SEX,age\n1,07,MALE,60\n2,07,Female,\n")
    assert new[["sex", "site"]].to_numpy().tolist() == [["male", "01"], ["female", "02"]]
    assert list(flag_rows(new, STUDY.predictors)) == ["", ""]


def test_identifiers_are_kept_and_the_studys_patients_get_their_fold(trained_study):
    frame = pd.concat([clinical_cohort(400)[:3], clinical_cohort(2, seed=1).assign(id="07")])
    new = match_patients(trained_study, table_of(frame))
    assert list(new.ids) == list(frame["id"])
    assert list(new.fold) == [*trained_study.fold[:3], NEW, NEW]
    assert match_patients(trained_study, table_of(frame.drop(columns="id"))).ids is None


def test_what_the_study_never_saw_is_flagged_on_its_row():
    new = matched("age,sex,site\n60,male,X\n200,other,X\nNA,NA,NA\n")
    flags = flag_rows(new, STUDY.predictors)
    assert flags[0] == ""
    assert "age is 200, outside" in flags[1]
    assert 'sex has the level "other"' in flags[1]
    assert flags[2] == "every predictor is blank"
    typed = pd.DataFrame({"age": [1.0, None], "sex": ["male", None], "site": ["X", "X"]})
    assert [bool(flag) for flag in flag_rows(typed, STUDY.predictors)] == [True, False]


def test_a_missing_column_or_text_for_a_number_is_named():
    with pytest.raises(InputError, match='"sex" and "site"'):
        matched("age,x\n60,1\n")
    with pytest.raises(InputError, match=r'"age" holds text, such as "old".* map_level'):
        matched("age,sex,site\nold,male,X\n")
    with pytest.raises(InputError, match='no predictor "agee"'):
        matched(FRAME, map={"agee": "age"})


def test_columns_and_levels_are_mapped():
    text = "years_old,sex,site\n50,1,X\nold,2,X\n"
    by_column = Mapping({"age": "years_old"})
    assert unmatched_values(table_of(text), STUDY, by_column) == {"age": ["old"], "sex": ["1", "2"]}
    levels = {"sex": {1: "male", 2.0: "female"}, "age": {"old": 90}}
    new = matched(text, map="years_old=age", map_level=levels)
    assert new.to_numpy().tolist() == [[50, "male", "X"], [90, "female", "X"]]


def test_a_predictor_that_is_unseen_for_most_patients_is_a_question():
    other = FRAME.assign(sex=FRAME["sex"].map({"male": "M", "female": "W"}))
    with pytest.raises(UnseenValues, match=r"90 of 90 .*map_level=.*accept_unseen='sex'"):
        matched(other)
    assert set(matched(other, accept_unseen="sex")["sex"]) == {"M", "W"}
    assert len(matched(pd.concat([FRAME[:50], other[50:]]))) == 90


def test_the_question_proposes_bands_that_answer_it():
    size = np.resize([5, 20, 20.5, 21, 50, 51, 130, np.nan], 90)
    names = ["20 mm or less", "21 to 50 mm", "over 50 mm"]
    banded = pd.cut(size, [0, 20, 50, 999], labels=names)
    reading = read(FRAME.assign(size=banded)).reading
    with pytest.raises(UnseenValues) as asked:
        matched(FRAME.assign(size=size), reading)
    words = shlex.split(asked.value.for_terminal.split("Answer with")[1].split(";")[0])
    answer = [words[index + 1 : index + 4] for index in range(0, len(words), 4)]
    found = matched(FRAME.assign(size=size), reading, map_level=answer)["size"]
    assert found.astype(object).equals(pd.Series(banded).astype(object))


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        (["<=20", "20-50", ">50"], [0, 0, 1, 1, 2]),
        (["<20", "20 to <50", "50+"], [0, 1, 1, 2, 2]),
        (["(0,20]", "(20,50]", "(50,99]"], [0, 0, 1, 1, 2]),
        (["[0,20)", "[20,50)", "50 or more"], [0, 1, 1, 2, 2]),
    ],
)
def test_bands_are_read_from_the_levels_names(levels, expected):
    values = pd.Index(["3", "20", "35", "50", "51"])
    bands = {band: level for level, band in bands_for(levels, values).items()}
    assert list(in_bands(values, bands).values()) == [levels[index] for index in expected]
    assert not bands_for(levels, pd.Index(["1", "2", "3"]))  # these may be codes
    assert not bands_for(["T1", "T2", "T3"], values)

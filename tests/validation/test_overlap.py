import numpy as np
import pandas as pd

from consurv.matching.overlap import NOT_FOUND, find_in_study
from consurv.outcome import Outcome
from tests.simulate import as_cohort, clinical_cohort


def numbered(seed):
    lab = np.random.default_rng(seed).normal(size=300).round(3)
    return clinical_cohort(300, seed).assign(id=np.arange(1, 301), lab=lab)


OWN, OTHER = numbered(0), numbered(1)


def find(study, frame, ids=True, outcome=False):
    cohort = as_cohort(study)
    given = Outcome.of(frame["months"], frame["death"]) if outcome else None
    named = frame["id"].to_numpy() if ids else None
    return find_in_study(cohort, frame[cohort.predictors.columns], named, given)


def test_patients_are_found_by_identifier_even_with_a_corrected_value():
    again = OWN[100:200].assign(age=OWN["age"] + 1)
    np.testing.assert_array_equal(find(OWN, again), np.arange(100, 200))


def test_two_hospitals_that_both_count_from_one_share_only_true_copies():
    found = find(OWN, pd.concat([OWN[:10], OTHER[10:]]))
    np.testing.assert_array_equal(found, [*range(10), *[NOT_FOUND] * 290])


def test_without_identifiers_patients_are_found_by_values_that_tell_them_apart():
    found = find(OWN.drop(columns="id"), pd.concat([OTHER, OWN[:5]]).drop(columns="id"), ids=False)
    np.testing.assert_array_equal(found, [*[NOT_FOUND] * 300, *range(5)])


def test_renumbered_patients_are_found_by_their_values_and_outcome():
    found = find(OWN, OWN[:100].assign(id=np.arange(1000, 1100)), outcome=True)
    np.testing.assert_array_equal(found, np.arange(100))


def test_common_values_are_no_sign_of_the_same_patient():
    columns = ["stage", "treated", "months", "death"]
    assert (find(OWN[columns], OTHER[columns], ids=False) == NOT_FOUND).all()


def test_renumbered_patients_are_found_with_a_blank_or_recomputed_column():
    renumbered = pd.concat([OWN[:50], OTHER]).assign(id=np.arange(1000, 1350))
    expected = [*range(50), *[NOT_FOUND] * 300]
    for changed in ({"lab": np.nan}, {"age": renumbered["age"] + 1}):
        np.testing.assert_array_equal(find(OWN, renumbered.assign(**changed), True, True), expected)


def test_strangers_who_reuse_an_identifier_among_the_studys_patients_stay_strangers():
    mixed = pd.concat([OWN[:270], OTHER[270:]])
    for outcome in (False, True):
        found = find(OWN, mixed, outcome=outcome)
        np.testing.assert_array_equal(found, [*range(270), *[NOT_FOUND] * 30])


def test_one_row_is_judged_as_it_is_among_many():
    rows = [find(OWN, frame[7:8]).item() for frame in (OWN, OWN.assign(age=1), OTHER)]
    assert rows == [7, 7, NOT_FOUND]
    assert find(OWN, OWN[7:8], ids=False) == [7]


def test_columns_that_say_the_same_do_not_add_up_to_a_match():
    own, other = (
        frame[["id", "months", "death"]].assign(**{f"s{i}": frame["stage"] for i in range(12)})
        for frame in (OWN, OTHER)
    )
    assert (find(own, other) == NOT_FOUND).all()


def test_patients_are_found_after_longer_follow_up():
    frame = pd.concat([OWN[:50].assign(months=OWN["months"] + 6), OTHER]).drop(columns="id")
    found = find(OWN, frame, ids=False, outcome=True)
    np.testing.assert_array_equal(found, [*range(50), *[NOT_FOUND] * 300])

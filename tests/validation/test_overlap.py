import numpy as np
import pandas as pd

from consurv.matching.overlap import NOT_FOUND, find_in_study
from tests.simulate import as_cohort, clinical_cohort


def numbered(seed):
    lab = np.random.default_rng(seed).normal(size=300).round(3)
    return clinical_cohort(300, seed).assign(id=np.arange(1, 301), lab=lab)


OWN, OTHER = numbered(0), numbered(1)


def find(study, frame, ids=True, outcome=False):
    new = as_cohort(frame)
    given = new.outcome if outcome else None
    return find_in_study(as_cohort(study), new.predictors, new.ids if ids else None, given)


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

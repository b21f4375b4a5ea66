"""Rows that are not independent patients, under names that say nothing."""

import numpy as np
import pandas as pd
import pytest

from tests.cohort.samples import asked, read, repeats_alike, simulated, used


def visits(patients=40, seed=0):
    """Several rows a patient, each with the patient's whole outcome."""
    random = np.random.default_rng(seed)
    frame = simulated(patients, seed).assign(K=random.permutation(9000)[:patients])
    frame = frame.loc[frame.index.repeat(random.integers(1, 6, patients))].reset_index(drop=True)
    return frame.assign(sodium=random.integers(130, 150, len(frame)))


def measured(patients=150, seed=0):
    values = np.random.default_rng(seed).normal(size=(patients, 4)).round(2)
    return simulated(patients, seed).join(pd.DataFrame(values).add_prefix("x"))


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame,
        lambda frame: frame.sample(frac=1, random_state=0),
        lambda frame: frame.assign(K="П-" + frame["K"].astype(str)),
        lambda frame: frame.assign(K=frame["K"].mask(frame["K"].duplicated())),
        lambda frame: frame.assign(K=frame.groupby(["time", "K"]).ngroup()),
        lambda frame: frame.assign(sample_id=range(len(frame))),
        lambda frame: frame.assign(time=np.ceil(frame["time"] / 365)),
    ],
)
def test_repeated_values_with_a_repeated_outcome_are_asked(change):
    frame = change(visits())
    merge, keep, separate = asked("id", frame).replies
    assert len(read(frame, **merge.changes)) == 40
    assert len(read(frame, **separate.changes)) == len(frame)
    grouped = read(frame, **keep.changes)
    assert grouped.group.max() + 1 == 40 and "K" not in used(grouped)
    assert repeats_alike(frame, grouped)


@pytest.mark.parametrize("blanked", [["patient_id"], ["patient_id", "age", "time", "event"]])
def test_an_identifier_on_first_rows_only_is_carried_down(blanked):
    frame = visits().rename(columns={"K": "patient_id"})
    frame.loc[frame["patient_id"].duplicated(), blanked] = np.nan
    cohort = read(frame)
    assert len(cohort) == 40 and used(cohort) == ["age", "sex"]
    assert any("first row" in note for note in cohort.reading.notes)


def test_patients_who_merely_lack_an_identifier_stay_apart():
    frame = simulated(200).sort_values("event").assign(id=np.arange(200.0))
    frame.loc[frame.index[1::3], "id"] = np.nan
    assert len(read(frame)) == 200


@pytest.mark.parametrize("status", ["on every row", "on the last row"])
@pytest.mark.parametrize("shuffled", [False, True])
def test_rows_that_are_visits_are_asked(status, shuffled):
    frame = visits(80).drop(columns="sodium")
    left = frame.groupby("K").cumcount(ascending=False)
    frame["time"] = np.ceil(frame["time"] / (1 + left))
    if status == "on the last row":
        frame["event"] *= left == 0
    question = asked("time", frame.sample(frac=1, random_state=0) if shuffled else frame)
    assert 'visits of the patients in "K"' in question.prompt


@pytest.mark.parametrize("seed", range(5))
def test_honest_columns_raise_no_question_and_form_no_group(seed):
    random = np.random.default_rng(seed)
    frame = simulated(600, seed)
    frame["time"] = np.ceil(frame["time"] / 30)
    frame = frame.assign(
        age=frame["age"].round(),
        born=2020 - frame["age"].round(),
        copy=frame["time"] * 30,
        code=frame["event"] * 50 + random.integers(0, 30, 600),
        family=np.arange(600) // 3,
        ward=random.integers(0, 40, 600),
    )
    cohort = read(frame.sort_values("time") if seed % 2 else frame)
    assert len(cohort) == 600 and cohort.group is None


@pytest.mark.parametrize("extra", [{}, {"id": range(300)}])
def test_patients_entered_twice_form_groups_unasked(extra):
    frame = pd.concat([measured()] * 2).assign(**extra)
    cohort = read(frame)
    assert len(cohort) == 300 and list(cohort.group) == [*range(150)] * 2
    assert any("300 rows match another" in note for note in cohort.reading.notes)


def test_so_do_copies_with_few_predictors_and_a_single_copy():
    assert read(pd.concat([simulated(150)] * 2)).group.max() + 1 == 150
    assert read(pd.concat([measured(), measured().head(1)])).group[-1] == 0


def test_two_eyes_stay_together():
    left = measured().assign(eye="L", patient_id=range(150))
    right = left.assign(eye="R", **simulated(150, seed=1)[["time", "event"]])
    eyes = pd.concat([left, right])
    keep = asked("where", eyes).replies[0]
    for cohort in (read(eyes, **keep.changes), read(eyes.drop(columns="patient_id"))):
        assert list(cohort.group) == [*range(150)] * 2


def test_rows_that_differ_in_one_measurement_stay_together():
    frame = pd.concat([measured()] * 2)
    frame.insert(0, "pressure", np.random.default_rng(1).normal(15, 3, 300).round(1))
    assert list(read(frame).group) == [*range(150)] * 2


def test_a_blank_in_the_group_s_column_is_nobody_s_relative():
    text = "time,event,family\n1,1,a\n2,0,\n3,1,a\n4,1,\n"
    assert list(read(text, group="family").group) == [0, 1, 0, 2]


@pytest.mark.parametrize("kind", ["derived", "district", "imputed"])
def test_chance_ties_in_columns_that_depend_on_one_another_make_no_group(kind):
    random, frame = np.random.default_rng(0), simulated(2000).round()
    own = pd.DataFrame(random.normal(50, 10, (2000, 4)).round(1)).add_prefix("x")
    if kind == "derived":
        own = pd.DataFrame(random.normal([170, 78], 10, (2000, 2)).round(), columns=["cm", "kg"])
        own = own.eval("bmi = kg / cm**2 * 1e4").eval("bsa = (kg * cm / 36) ** 0.5").round(1)
    elif kind == "district":
        own = own.take(random.integers(0, 40, 2000)).reset_index(drop=True)
    else:
        own.loc[:600] = own.median().to_numpy()
    assert read(frame.join(own)).group is None


def test_copies_in_three_measurements_beside_one_of_the_row_are_a_group():
    frame = pd.concat([measured().drop(columns=["x2", "x3"])] * 2)
    cohort = read(frame.assign(slide=np.random.default_rng(1).normal(size=len(frame))))
    assert list(cohort.group) == [*range(150)] * 2


def test_the_visits_of_a_few_patients_are_asked():
    frame = simulated(30).assign(K=np.random.default_rng(0).permutation(900)[:30])
    earlier = frame.assign(time=frame["time"] / 2, event=0)
    assert "visits" in str(asked("time", pd.concat([earlier, frame]).sort_index(kind="stable")))


def test_strangers_who_agree_in_a_score_and_its_parts_stand_alone():
    random = np.random.default_rng(5)
    frame = measured(2000)[["time", "event"]].assign(
        size=random.geometric(0.1, 2000), nodes=random.geometric(0.4, 2000) - 1
    )
    frame["index"] = 0.02 * frame["size"] + np.minimum(frame["nodes"], 2) + 1
    frame["age"] = random.normal(60, 12, 2000).round(2)
    assert read(frame).group is None


@pytest.mark.parametrize("shared", [["age", "sex"], ["age", "sex", "x0"]])
def test_rows_that_share_an_outcome_and_a_few_columns_form_a_group(shared):
    frame = measured().assign(stage=np.arange(150) % 4)
    slides = pd.concat([frame[["time", "event", "stage", *shared]]] * 2)
    cohort = read(slides.assign(**dict(zip("uvw", measured(300).values.T[-3:], strict=True))))
    assert (cohort.group[:150] == cohort.group[150:]).mean() > 0.95
    assert cohort.group.max() > 140

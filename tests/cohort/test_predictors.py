import numpy as np
import pandas as pd
import pytest

from consurv.errors import InputError
from tests.cohort.samples import read, simulated, used

BASE = simulated()
N, TIME, EVENT = len(BASE), BASE["time"], BASE["event"] == 1
NOISE = np.random.default_rng(1).random(N)

# Bland names, so that the values alone must tell.
NO_PREDICTORS = {
    "row number": np.arange(1, N + 1),
    "code": [f"X{i * 7}" for i in range(N)],
    "constant": "a",
    "empty": np.nan,
    "date": pd.Timestamp("2020-01-01") + pd.to_timedelta(TIME, "D"),
    "status reversed": 2 - BASE["event"],
    "status in words": np.where(EVENT, np.where(NOISE < 0.5, "heart", "cancer"), "well"),
    "status with slips": EVENT ^ (NOISE < 0.01),
    "status with noise": EVENT + NOISE / 2,
    "time in months": (TIME / 30.4).round(1),
    "log time": np.log(TIME),
    "time of events only": TIME.where(EVENT) / 7,
    "event within a year": EVENT & (TIME < 365),
    "cause of some deaths": np.where(EVENT & (NOISE < 0.4), np.where(NOISE < 0.2, "a", "b"), None),
    "blank for events": np.where(EVENT, np.nan, NOISE),
    "measured after a year": np.where(TIME > 365, NOISE, np.nan),
    "time of another endpoint": np.where(NOISE < 0.4, TIME * NOISE, TIME),
    "discharge": np.where(EVENT & (NOISE < 0.1), "Expired", "Home"),
}


@pytest.mark.parametrize("kind", NO_PREDICTORS)
def test_left_out_by_its_values(kind):
    cohort = read(BASE.assign(x=NO_PREDICTORS[kind]))
    assert used(cohort) == ["age", "sex"]
    assert cohort.reading.excluded["x"]


def test_another_endpoint_s_status_goes_with_its_time():
    frame = BASE.assign(a=np.where(NOISE < 0.4, TIME * NOISE, TIME), b=NOISE < 0.4)
    assert used(read(frame)) == ["age", "sex"]
    in_hospital = EVENT & (TIME < 100) & (NOISE < 0.8)
    frame = BASE.assign(a=np.where(in_hospital, TIME, (NOISE * 20).round()), b=in_hospital)
    assert used(read(frame)) == ["age", "sex"]


def test_names_tell_follow_up_from_baseline():
    later = ["cause_of_death", "Relapse Free Status", "age at last follow-up", "PFS"]
    baseline = ["ER Status", "recurrence_score", "family history of death", "OS9", "iNOS", "ID1"]
    frame = BASE.assign(**dict.fromkeys(later + baseline, NOISE.round(1)))
    assert used(read(frame, time="time", event="event")) == ["age", "sex", *baseline]


@pytest.mark.parametrize("seed", range(3))
def test_strong_honest_predictors_stay(seed):
    random = np.random.default_rng(seed)
    marker, stage = random.normal(size=1000), random.random(1000) < 0.2
    death = random.exponential(np.exp(-3 * marker - 6 * stage))
    frame = pd.DataFrame(
        {"marker": marker, "stage": stage * 1, "blanks": np.where(stage, np.nan, marker)}
    )
    frame = frame.assign(time=np.minimum(death, 3), event=death < 3)
    assert used(read(frame)) == ["marker", "stage", "blanks"]


@pytest.mark.parametrize("patients", [12, 40, 150])
def test_no_column_of_noise_is_left_out_by_chance(patients):
    random = np.random.default_rng(patients)
    shape = (patients, 400)
    blanks = np.where(random.random(shape) < 0.3, np.nan, random.normal(size=shape))
    genes = np.hstack([blanks, random.integers(0, 2, shape), random.poisson(15, shape)])
    frame = pd.DataFrame(genes).add_prefix("gene")
    frame = frame.loc[:, frame.nunique() > 1]
    outcome = {"time": random.integers(1, 30, patients), "event": np.arange(patients) % 2}
    assert used(read(frame.assign(**outcome))) == list(frame)


def test_choices_put_back_leave_out_and_recode():
    frame = BASE.assign(x=BASE["event"], code=np.arange(N) % 3 * 5, seen=NO_PREDICTORS["date"])
    cohort = read(frame, include=("x", "seen"), exclude=("SEX",), categories=("code",))
    assert used(cohort) == ["age", "x", "code", "seen"]
    assert cohort.reading.predictors[2].levels == ("0", "5", "10")
    assert cohort.predictors["seen"].between(2020, 2027).all()
    assert list(cohort.descriptors) == ["sex"]
    assert "x" not in read(frame, exclude=("x",)).descriptors  # no split by the outcome
    with pytest.raises(InputError, match="part of the outcome"):
        read(frame, include=("time",))


def test_a_measurement_with_a_few_words_stays_a_number_and_says_so():
    cohort = read(BASE.assign(crp=["<0.1", "haemolysed", *NOISE[2:].round(2)]))
    np.testing.assert_array_equal(cohort.predictors["crp"][:2], [0.1, np.nan])
    assert len(cohort) == N
    assert '"<0.1"' in cohort.reading.notes[0]
    sizes = read(BASE.assign(size=[f"{i % 12} mm" for i in range(N)])).predictors["size"]
    assert sizes.max() == 11
    cohort = read(BASE.assign(grade=np.resize(["1", "2", "3", "3b"], N)))
    assert cohort.reading.predictors[-1].levels == ("1", "2", "3", "3b")

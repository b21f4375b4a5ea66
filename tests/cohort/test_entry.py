import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter

from consurv.cohort.origin import from_origin
from consurv.errors import InputError
from consurv.plots.cohort import cohort_figure, origin_figure
from consurv.present.cohort import origin_in_words, read_back
from tests.cohort.samples import asked, flow, read, repeats_alike, simulated, two_endpoints, used


def residents(patients=400, names=("age", "age_out")):
    random = np.random.default_rng(0)
    entry = random.uniform(55, 85, patients).round(1)
    death, end = random.exponential(10, patients), random.uniform(1, 15, patients)
    out = (entry + np.minimum(death, end) + 0.1).round(1)
    return pd.DataFrame({names[0]: entry, names[1]: out, "death": (death <= end).astype(int)})


def test_the_clock_starts_at_entry_which_becomes_a_predictor():
    text = "entry,time,status,x\n0,5,1,1\n3,9,0,2\n4,4,1,3\n7,6,1,4\n,8,1,5\n"
    cohort = read(text, entry="entry")
    assert (list(cohort.outcome.time), list(cohort.entry)) == ([5, 6, 0], [0, 3, 4])
    assert list(cohort.predictors["entry"]) == [0, 3, 4] and repeats_alike(text, cohort)
    assert flow(cohort) == {"Entry missing": 1, "Ends before entry": 1}
    assert [str(one) for one in cohort.notices] == [
        'Times run from each patient\'s entry (column "entry").'
    ]
    assert "timed from entry to time" in read_back(cohort)
    assert origin_figure(cohort) is None and "fewer than 10" in origin_in_words(cohort)


def test_a_date_of_entry_becomes_the_time_since_the_start():
    text = "dx,enrolled,last,status\n2020-01-01,2020-01-04,2020-01-11,1\n"
    text += "2020-02-01,2020-01-20,2020-02-06,0\n"
    cohort = read(text, start="dx", end="last", entry="enrolled")
    assert list(cohort.outcome.time) == [7, 5]
    assert cohort.predictors.to_dict("list") == {"days from dx to enrolled": [3, 0]}


@pytest.mark.parametrize("names", [("age", "age_out"), ("wiek1", "wiek2"), ("a", "time")])
@pytest.mark.parametrize("rounded", [False, True])
def test_a_time_that_is_an_age_is_asked(names, rounded):
    frame = residents(names=names)
    if rounded:
        frame[names[0]] = frame[names[0]].round()
    question = asked("entry", frame, time=names[1])
    assert [answer.value for answer in question.answers] == [names[0]]
    assert used(read(frame, time=names[1], entry=names[0])) == [names[0]]
    assert read(frame, time=names[1], **question.replies[0].changes).entry is None


def test_an_age_with_no_entry_beside_it_is_asked_too():
    assert asked("entry", residents().drop(columns="age"), time="age_out").answers == ()


def test_other_columns_below_the_time_are_no_entry():
    assert read(two_endpoints(), event="death").entry is None
    assert read(simulated().eval("time = time + 100")).entry is None


def test_the_curve_from_the_origin_is_that_of_lifelines():
    frame = residents()
    cohort = read(frame, time="age_out", entry="age")
    found = from_origin(cohort)
    at_risk = ((frame["age"] <= found.start) & (frame["age_out"] > found.start)).sum()
    before = ((frame["age"] < found.start) & (frame["age_out"] >= found.start)).sum()
    assert before < 10 <= at_risk
    late = frame[frame["age_out"] > found.start]
    fit = KaplanMeierFitter().fit(
        late["age_out"], late["death"], entry=late["age"].clip(found.start)
    )
    ages = [60, 65, 70, 80, 90]
    assert found.curve.event_free_at(ages) == pytest.approx(fit.predict(ages).to_numpy())
    assert found.curve.median == fit.median_survival_time_
    assert origin_figure(cohort).layout.xaxis.range[0] == found.start
    assert "from entry" in cohort_figure(cohort).layout.xaxis.title.text


@pytest.mark.parametrize("choices", [{}, {"entry": "tstart"}, {"entry": "tstart", "group": "id"}])
def test_values_that_change_over_time_stay_refused(choices):
    text = "id,tstart,tstop,event\n1,0,5,0\n2,0,4,0\n2,4,6,1\n3,0,2,1\n1,5,9,1\n"
    with pytest.raises(InputError, match="start/stop"):
        read(text, **choices)


def test_an_entry_on_another_scale_is_refused():
    with pytest.raises(InputError, match="same origin"):
        read(residents().eval("age_out = age_out - age"), time="age_out", entry="age")


@pytest.mark.parametrize("per_year", [1, 365.25])
def test_an_age_at_exit_is_asked_with_no_name_and_no_entry_in_its_unit(per_year):
    frame = residents(names=("alter", "time")).eval(f"time = time * {per_year}")
    frame = frame if per_year > 1 else frame.drop(columns="alter")
    assert "looks like an age" in str(asked("entry", frame))
    assert len(read(frame, no_entry=True)) == 400


def test_times_that_start_late_are_no_ages_in_weeks_or_beside_greater_ages():
    frame = residents(names=("age", "time")).drop(columns="age")
    assert len(read(frame, unit="weeks")) == 400
    assert len(read(frame.assign(age=np.arange(400) % 40 + 55))) == 400


def test_an_entry_in_another_unit_is_refused():
    frame = residents()
    with pytest.raises(InputError, match="another unit"):
        read(frame.assign(age_out=frame["age_out"] * 12), time="age_out", entry="age")
    with pytest.raises(InputError, match="another unit"):
        read("entry_months,days,status\n1,50,1\n2,90,0\n", time="days", entry="entry_months")


def test_an_entry_under_an_unknown_name_is_pointed_out():
    frame = simulated().assign(vstup=np.random.default_rng(1).integers(1, 900, 300))
    cohort = read(frame.assign(time=frame["time"] + frame["vstup"]))
    assert used(cohort) == ["age", "sex"] and "choose it as the entry" in cohort.reading.notes[-1]

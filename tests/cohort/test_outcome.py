import pandas as pd
import pytest

from consurv.cohort.build import build_cohort
from consurv.cohort.endpoint.patients import rows_left_out
from consurv.cohort.records import Choices, FlowStep
from consurv.errors import InputError
from consurv.present.cohort import read_back
from tests.cohort.samples import asked, asks, read, repeats_alike, two_endpoints, used, with_status
from tests.simulate import table_of


@pytest.mark.parametrize(
    "pair",
    [
        (0, 1),
        (False, True),
        ("no", "Yes"),
        ("Alive", "Dead"),
        ("0:LIVING", "1:DECEASED"),
        ("censored", "relapse"),
    ],
)
def test_a_status_that_leaves_no_doubt_is_read_unaided(pair):
    assert list(read(with_status([*pair, pair[0]])).outcome.event) == [False, True, False]


def test_a_doubtful_status_is_asked_with_counts():
    assert asks("event_values", with_status([1, 2, 2])) == [("1", 1), ("2", 2)]
    assert len(asks("event_values", with_status([0, 1, 2]))) == 3
    asks("event_values", with_status([1, 2]), event_values=("3",))
    for name in ["censored", "cens", "alive_at_end", "survival"]:
        asks("event_values", with_status([0, 1, 1], name), event=name)


def test_the_answer_is_read_back_and_the_choices_are_complete():
    table = table_of(with_status([2, 1, 2, 2, 1]))
    cohort = build_cohort(table, Choices(event_values=("2.0",), unit="Day"))
    assert (
        read_back(cohort)
        == "3 of 5 patients had the event (status = 2; timed by time); median survival 40 days."
    )
    assert cohort.notices == ()
    assert build_cohort(table, cohort.reading.choices).reading == cohort.reading


def test_missing_and_negative_leave_and_zero_stays():
    table = table_of("time,status\n0,Dead\n-1,Dead\n,Alive\n5,\n6,Not Reported\n7,Alive\n")
    cohort = build_cohort(table, Choices())
    assert (list(cohort.outcome.time), list(cohort.ids)) == ([0, 7], ["1", "6"])
    assert cohort.reading.flow == (FlowStep("Outcome missing", 3), FlowStep("Negative time", 1))
    assert list(rows_left_out(table, Choices())["Row of the file"]) == [2, 3, 4, 5]


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        (
            "DFS_STATUS,DFS_MONTHS,OS_STATUS,OS_MONTHS\n"
            "0:DiseaseFree,1,1:DECEASED,5\n1:Recurred,2,0:LIVING,9",
            "months",
        ),
        (
            "sample,_PATIENT,PFI,PFI.time,OS,OS.time\na1,a,0,1,1,5\na2,a,0,1,1,5\nb1,b,1,2,0,9",
            "days",
        ),
        (
            "demographic.vital_status,demographic.days_to_death,diagnoses.days_to_last_follow_up\n"
            "Dead,5,2\nAlive,'--,9",
            "days",
        ),
        (
            "USUBJID,PARAMCD,AVAL,AVALU,CNSR\na,PFS,1,WEEKS,0\na,OS,5,WEEKS,0\nb,OS,9,WEEKS,2",
            "weeks",
        ),
        (
            "Survival months,Vital status recode (study cutoff used)\n"
            "0005,Dead\n0009,Alive\nUnknown,Dead",
            "months",
        ),
        ("pfs_years,pfs_event,os_years,os_event\n1,0,5,1\n2,1,9,0\n3,1,-1,0", "years"),
    ],
)
def test_conventions_and_names_give_overall_survival(text, unit):
    cohort = read(text)
    assert (list(cohort.outcome.time), list(cohort.outcome.event)) == ([5, 9], [True, False])
    assert cohort.reading.endpoint.unit == unit
    assert cohort.reading.endpoint.all_cause_death
    assert used(cohort) == []


def test_a_convention_s_other_endpoint_has_its_time_and_unit():
    text = "_PATIENT,OS,OS.time,PFI,PFI.time\na,1,5,1,2\nb,0,9,0,9\nc,0,8,1,4\n"
    cohort = read(text, event="PFI")
    assert (list(cohort.outcome.time), cohort.reading.endpoint.unit) == ([2, 9, 4], "days")


def test_several_endpoints_are_asked_and_never_crossed():
    text = "pfs_time,pfs_event,dfs_time,dfs_event\n1,0,5,1\n2,1,9,0\n3,1,8,0\n"
    asks("time", text)
    assert read(text, event="dfs_event").reading.choices.time == "dfs_time"
    asks("time", "rtime,recur,dtime,death\n1,0,5,1\n2,1,9,0\n3,1,8,0\n", event="death")
    asks("time", "obs,weeks_ill,status\n1,5,1\n2,9,0\n3,8,0\n")
    assert asks("where", "AVAL,CNSR,PARAMCD\n1,0,PFS\n2,1,TTR\n")[0] == ("PARAMCD=PFS", 1)


def test_a_duration_that_only_one_group_has_is_not_enough():
    text = "died_on,seen_days,status\n" + "5,,1\n" * 3 + ",9,0\n" * 3
    asks("event_time", text, time="seen_days")
    assert list(read(text, time="died_on").outcome.time) == [5] * 3 + [9] * 3
    assert (
        list(read(text, time="seen_days", event_time="died_on").outcome.time) == [5] * 3 + [9] * 3
    )


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d%b%Y",
        "%B %d, %Y",
        "%Y%m%d",
        "%Y-%m-%d %H:%M:%S",
    ],
)
def test_two_dates(form):
    start, end = (
        pd.to_datetime(["1999-02-01", "2001-03-25"]),
        pd.to_datetime(["2000-02-01", "2001-04-01"]),
    )
    frame = pd.DataFrame({"a": start.strftime(form), "b": end.strftime(form), "status": [1, 0]})
    cohort = read(frame, start="a", end="b")
    assert (list(cohort.outcome.time), cohort.reading.endpoint.unit) == ([365, 7], "days")


def test_day_or_month_first_is_asked():
    text = "a,b,status\n01/02/2021,01/03/2021,1\n"
    asks("date_order", text, start="a", end="b")
    assert read(text, start="a", end="b", date_order="day-first").outcome.time[0] == 28
    assert read(text, start="a", end="b", date_order="month-first").outcome.time[0] == 1


def test_a_death_date_and_a_cut_off():
    text = "seen,death_date\n2020-01-01,2020-01-11\n2020-01-01,\n2020-01-01,2020-06-01\n"
    text += "2020-01-01,unknown\n2021-01-01,\n"
    asks("cutoff", text, start="seen", event_date="death_date")
    cohort = read(text, start="seen", event_date="death_date", cutoff="2020-01-31")
    assert (list(cohort.outcome.time), list(cohort.outcome.event)) == (
        [10, 30, 30],
        [True, False, False],
    )
    assert cohort.reading.endpoint.all_cause_death


def test_an_end_date_that_only_one_group_has_is_not_enough():
    text = (
        "a,died,seen,status\n" + "2020-01-01,2020-01-06,,1\n" * 3 + "2020-01-01,,2020-01-10,0\n" * 3
    )
    asks("cutoff", text, start="a", end="died", event="status")
    asks("event_date", text, start="a", end="seen", event="status")
    assert (
        list(read(text, start="a", end="seen", event_date="died").outcome.time) == [5] * 3 + [9] * 3
    )


def test_repeated_patients_are_merged():
    text = "id,time,event,drug,age\n07,5,1,a,\n07,5,1,b,61\n08,9,0,a,70\n,9,0,a,50\n,9,0,a,50\n"
    cohort = read(text)
    assert list(cohort.ids) == ["07", "08", "row 4", "row 5"]
    assert list(cohort.predictors["age"]) == [61, 70, 50, 50]
    assert "differs" in cohort.reading.excluded["drug"]
    assert len(read(text, no_id=True)) == 5


def test_an_outcome_spread_over_a_patient_s_rows():
    text = "record_id,seen,died\n1,2020-01-01,\n1,,2020-01-06\n2,2020-01-01,\n2,,\n"
    cohort = read(text, start="seen", event_date="died", cutoff="2020-01-10")
    assert (list(cohort.outcome.time), list(cohort.outcome.event)) == ([5, 9], [True, False])


def test_different_outcomes_of_one_patient_need_where():
    text = "id,kind,time,event\n1,1,3,1\n1,2,5,1\n2,1,9,0\n2,2,9,0\n"
    assert asks("where", text) == [("kind=1", 2), ("kind=2", 2)]
    assert list(read(text, where=(("kind", "2"),)).outcome.time) == [5, 9]


@pytest.mark.parametrize(
    ("text", "choices", "cause"),
    [
        ("id,tstart,tstop,event\n1,0,5,0\n1,5,9,1\n2,0,4,1\n", {}, "start/stop"),
        ("entry,futime,death\n0,5,0\n3,9,1\n1,4,1\n", {}, "delayed entry"),
        ("in,out,event\n60,65,0\n63,69,1\n", {"start": "in", "end": "out"}, "delayed entry"),
        ("time,event\n5,1\nsoon,0\n", {}, '"time" holds text, such as "soon"'),
        ("time,event\n5,1\n", {"time": "tiem"}, 'Did you mean "time"'),
        ("time,event\n5,1\n", {"time": "time", "event": "time"}, "two parts of the outcome"),
        (
            "a,b\n2020-01-01,2020-02-30\n",
            {"start": "a", "event_date": "b", "cutoff": "2021-01-01"},
            "2020-02-30",
        ),
        ("a,b,event\n13/01/2020,01/14/2020,1\n", {"start": "a", "end": "b"}, "both ways"),
    ],
)
def test_refusals_name_their_cause(text, choices, cause):
    with pytest.raises(InputError, match=cause):
        read(text, **choices)


def test_one_of_several_events_goes_by_its_own_label():
    table = table_of(with_status(["Living", "Died of Disease", "Died of Other Causes"]))
    outcome = build_cohort(table, Choices(event_values=("Died of Disease",))).reading.endpoint
    assert outcome.event_name == "death from disease" and not outcome.all_cause_death
    outcome = read(with_status(["none", "Transplant", "Death"]), event_values=("Transplant",))
    assert outcome.reading.endpoint.event_name == "transplant"


@pytest.mark.parametrize(
    "name",
    ["dead", "recur", "DSS", "Disease Free Status", "had_event", "died_5yr", "Death (1=yes)"],
)
def test_zero_and_one_are_read_under_a_known_name(name):
    assert list(read(with_status([0, 1, 1], name), event=name).outcome.cause) == [0, 1, 1]


@pytest.mark.parametrize(
    "name", ["censurado", "vivo", "x7", "os_5y", "no_event", "status_vivo", "lebt"]
)
@pytest.mark.parametrize("values", [[0, 1, 1], ["no", "yes", "yes"]])
def test_and_asked_under_any_other(name, values):
    asks("event_values", with_status(values, name), event=name)
    assert read(with_status(values, name), censored_value=values[1]).outcome.events == 1


@pytest.mark.parametrize(
    "name", ["Censor (alive=1; dead=0)", "status (0=dead, 1=alive)", "Outcome: 1=alive 0=died"]
)
def test_a_coding_in_the_header_settles_it(name):
    cohort = read(with_status([0, 1, 1], name), event=name)
    assert list(cohort.outcome.cause) == [1, 0, 0] and cohort.reading.endpoint.all_cause_death


@pytest.mark.parametrize(
    ("header", "time", "event"),
    [
        ("survival_time,survival_status,relapse", "survival_time", "survival_status"),
        ("time,status,relapse", "time", "status"),
        ("years,status,sex", "years", "status"),
    ],
)
def test_a_question_with_one_answer_is_not_asked(header, time, event):
    choices = read(f"{header}\n1,1,0\n9,0,1\n7,1,1\n").reading.choices
    assert (choices.time, choices.event) == (time, event)


def test_a_bare_unit_that_may_be_an_age_is_asked():
    asks("time", "years,status,x\n61,1,5\n59,0,1\n77,1,3\n")


@pytest.mark.parametrize(
    "names",
    [
        ("relapse_days", "relapse", "death_days", "death"),
        ("rtime", "recur", "dtime", "dead"),
        ("tiempo1", "estado_a", "tiempo2", "estado_b"),  # nothing but the values tells
    ],
)
def test_a_time_and_a_status_of_different_endpoints_are_asked(names):
    frame = two_endpoints().set_axis(["age", *names], axis=1)
    early, relapse, late, death = names
    assert asks("time", frame, time=late, event=relapse, event_value=1) == [(early, None)]
    question = asked("time", frame, time=early, event=death, event_value=1)
    assert [answer.value for answer in question.answers] == [late]
    insisted = read(frame, time=early, event=death, event_value=1, **question.replies[0].changes)
    assert [notice.topic for notice in insisted.notices] == ["crossed endpoints"]
    assert read(frame, time=late, event=death, event_value=1).notices == ()
    assert len(read(frame, time=early, event=relapse, event_value=1, no_competing=True)) == 300


def test_a_time_that_only_another_event_has_is_asked():
    frame = two_endpoints()
    frame = frame.assign(t2=frame.pop("relapse_days").where(frame.pop("relapse") == 1))
    assert asks("time", frame, time="t2", event="death") == [("death_days", None)]


def test_gdc_s_rows_for_other_diagnoses_are_no_baseline():
    cohort = read(
        "cases.submitter_id,demographic.vital_status,demographic.days_to_death,"
        "diagnoses.days_to_last_follow_up,diagnoses.diagnosis_is_primary_disease,"
        "diagnoses.ajcc_pathologic_stage,treatments.residual_disease\n"
        "a,Dead,5,'--,false,IV,R1\na,Dead,5,2,true,I,R0\nb,Alive,'--,9,true,II,R2\n"
    )
    assert list(cohort.outcome.time) == [5, 9]
    assert cohort.predictors.to_dict("list") == {"diagnoses.ajcc_pathologic_stage": ["I", "II"]}
    assert cohort.reading.flow == (FlowStep("Not the primary diagnosis", 1),)


def test_adam_s_unit_may_stand_in_its_parameter():
    text = "PARAMCD,PARAM,AVAL,CNSR\nOS,Survival (months),5,0\nOS,Survival (months),9,1"
    assert read(text).reading.endpoint.unit == "months"


def test_the_only_column_that_could_be_the_time_is_not_asked():
    frame = with_status([0, 1] * 20).rename(columns={"time": "tiempo"})
    assert read(frame).reading.choices.time == "tiempo"
    asked("time", frame.assign(tiempo=frame["tiempo"] / 10 + 40))
    asked("time", frame.assign(alta=pd.date_range("2020-01-01", periods=40)))


def test_codes_before_unknown_words_are_not_trusted_under_a_plain_name():
    assert asked("event_values", with_status(["0:muerto", "1:vivo"]))


def dated(never, form="{}-{}-{}"):
    start, died = form.format(2020, 1, 1), [form.format(2020, 1, day) for day in (3, 4, 5)]
    return pd.DataFrame({"dx": start, "died": [*died, *[never] * 5], "seen": "2020-01-11"})


@pytest.mark.parametrize(
    "frame",
    [
        *map(dated, ["9999-12-31", "09/09/9999", "88/88/8888", "00/01/1900"]),
        dated("", "{}年{}月{}日"),
        dated("", "{}. {}. {}."),
    ],
)
def test_dates_and_their_masks_from_abroad(frame):
    cohort = read(frame, start="dx", event_date="died", end="seen")
    assert list(cohort.outcome.time) == [2, 3, 4, *[10] * 5] and cohort.outcome.events == 3


@pytest.mark.parametrize(("date", "days"), [("1900-01-01", 0), ("2099-12-31", 9999)])
def test_a_value_that_stands_for_never_makes_no_event(date, days):
    with pytest.raises(InputError, match="stand for no event"):
        read(dated(date), start="dx", event_date="died", end="seen")
    with pytest.raises(InputError, match="stand for no event"):
        read(pd.DataFrame({"a": 10, "b": [3, 4, *[days] * 6]}), time="a", event_time="b")


def test_a_negative_time_for_all_the_censored_is_asked():
    assert asked(
        "time", pd.DataFrame({"time": [3, 4, 5, -1, -1, -1], "status": [1, 1, 1, 0, 0, 0]})
    )


@pytest.mark.parametrize("mark", [1, "Dead"])
def test_a_status_that_marks_only_the_events_is_asked(mark):
    frame = with_status([mark, None, mark, None, None])
    censored, left_out = (read(frame, **r.changes) for r in asked("censored_values", frame).replies)
    assert (list(censored.outcome.cause), len(left_out)) == ([1, 0, 1, 0, 0], 2)
    assert repeats_alike(frame, censored) and repeats_alike(frame, left_out)


def test_full_width_digits_are_numbers():
    cohort = read("time,status,bmi\n１２,1,２４．５\n7,0,31\n")
    assert (list(cohort.outcome.time), list(cohort.predictors["bmi"])) == ([12, 7], [24.5, 31])

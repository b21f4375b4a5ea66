from dataclasses import replace

import numpy as np
import pytest

from consurv.cohort.endpoint.competing import TOO_LATE, UNTIMED
from consurv.errors import InputError
from consurv.plots.cohort import cohort_figure
from consurv.present.cohort import patient_flow, read_back
from tests.cohort.samples import asked, asks, flow, read, repeats_alike, two_endpoints, with_status

CODES = with_status([0, 1, 2, 3])
OWN_COLUMNS = """rtime,recur,dtime,death,what
5,1,9,1,recurrence first
5,1,5,1,a tie
5,0,5,1,death first
5,1,3,1,a recurrence dated after death
5,0,9,1,death after the last check
5,0,9,0,alive
5,0,,1,undated death
,0,7,1,no check for the dead
"""
OWN = {"time": "rtime", "event": "recur", "competing_event": "death", "competing_time": "dtime"}


@pytest.mark.parametrize(
    ("choices", "causes"),
    [
        ({"event_value": 1, "competing_value": 2}, [0, 1, 2, 0]),
        ({"event_value": 1, "censored_value": 0}, [0, 1, 2, 2]),
        ({"event_value": [1, 3], "competing_value": 2}, [0, 1, 2, 1]),
        ({"event_value": 1, "censored_value": [0, 2, 3]}, [0, 1, 0, 0]),
        ({"competing_value": [2, 3]}, [0, 1, 2, 2]),
        ({"event_value": 1, "competing_value": 2, "join": True}, [0, 1, 1, 0]),
    ],
)
def test_given_one_role_the_values_left_take_the_other(choices, causes):
    cohort = read(CODES, **choices)
    assert list(cohort.outcome.cause) == causes and cohort.outcome.causes == max(causes)
    assert (cohort.reading.endpoint.competing_name is None) == (max(causes) == 1)
    assert not cohort.other_event.any() and repeats_alike(CODES, cohort)


def test_bare_codes_are_asked():
    question = asked("competing_values", CODES, event_value=1)
    assert [answer.value for answer in question.answers] == ["0", "2", "3"]
    assert "--censored-value 0 --censored-value 2" in question.for_terminal
    assert read(CODES, event_value=1, **question.replies[0].changes).outcome.causes == 1
    asks("competing_values", CODES, event_value=1, competing_value=7)
    asks("competing_values", CODES, event_value=1, censored_value=2)  # surely 0 does not compete
    asks("competing_values", with_status(["vivo", "recaída", "muerto"]), event_value="recaída")
    with pytest.raises(InputError, match="two roles"):
        read(CODES, event_value=1, competing_value=1)


@pytest.mark.parametrize(
    ("labels", "names", "alive"),
    [
        (
            ["Living", "Died of Disease", "Died of Other Causes"],
            ("death from disease", "death from other causes"),
            True,
        ),
        (["NED", "DOD", "DOC"], ("death from disease", "death from other causes"), True),
        (["Lost to follow-up", "dead", "transplant"], ("death", "transplant"), False),
        (
            ["censored", "relapse", "death in remission"],
            ("recurrence", "death without recurrence"),
            False,
        ),
    ],
)
def test_labels_settle_the_roles(labels, names, alive):
    cohort = read(with_status(labels))
    endpoint = cohort.reading.endpoint
    assert list(cohort.outcome.cause) == [0, 1, 2]
    assert (endpoint.event_name, endpoint.competing_name) == names
    assert endpoint.event_free_is_alive == alive and not endpoint.all_cause_death
    assert "and 1 a competing event" in read_back(cohort) and cohort.notices == ()


def test_deaths_of_unknown_cause_are_counted_and_censored_deaths_warned_of():
    frame = with_status(["Alive", "Cancer death", "Dead, other cause", "Dead (unknown cause)"])
    cohort = read(frame)
    assert list(cohort.outcome.cause) == [0, 1, 2] and repeats_alike(frame, cohort)
    assert flow(cohort) == {"Death of unknown cause": 1}
    joined = read(frame, join=True)
    assert joined.outcome.events == 3 and joined.reading.endpoint.all_cause_death
    censored = read(frame, event_value="Cancer death", censored_value="Dead, other cause")
    assert list(censored.outcome.cause) == [0, 1, 0] and repeats_alike(frame, censored)
    assert [notice.topic for notice in censored.notices] == ["competing events censored"]


@pytest.mark.parametrize("pair", [("Death-free", "Death"), ("No transplant", "Transplant")])
def test_a_label_that_denies_the_event_does_not_compete(pair):
    assert list(read(with_status(pair), event_value=pair[1]).outcome.cause) == [0, 1]


def test_every_cnsr_above_zero_is_censoring():
    assert list(read(with_status([0, 1, 2], "CNSR"), event_value=0).outcome.cause) == [1, 0, 0]


def test_the_first_event_decides():
    cohort = read(OWN_COLUMNS, **OWN)
    assert list(cohort.outcome.cause) == [1, 1, 2, 2, 0, 0, 0, 2]
    assert list(cohort.outcome.time) == [5, 5, 5, 3, 5, 5, 5, 7]
    assert flow(cohort) == {TOO_LATE: 1, UNTIMED: 1} and repeats_alike(OWN_COLUMNS, cohort)
    assert list(patient_flow(cohort.reading)["Rows"]) == [8, 8, 1, 1]
    joined = read(OWN_COLUMNS, **OWN, join=True)
    assert list(joined.outcome.cause) == [1, 1, 1, 1, 0, 0, 0, 1]
    assert joined.reading.endpoint.event_name == "recurrence or death"


def test_half_a_competing_event_is_asked_for_the_rest():
    assert asks("competing_time", OWN_COLUMNS, **OWN | {"competing_time": None}) == [
        ("dtime", None)
    ]
    half = {"event": "relapse", "competing_time": "death_days"}
    assert asks("competing_event", two_endpoints(), **half) == [("death", None)]
    coded = two_endpoints().eval("death = death + 1")
    asks("competing_event_values", coded, **half, competing_event="death")
    assert read(coded, **half, competing_event="death", competing_value=2).outcome.causes == 2


def test_a_competing_date_and_a_cut_off():
    text = "dx,relapse_date,death_date\n2020-01-01,2020-01-03,2020-01-05\n2020-01-01,,2020-01-05\n"
    text += "2020-01-01,,2020-03-01\n2020-01-01,,\n"
    dates = {"start": "dx", "event_date": "relapse_date", "cutoff": "2020-01-11"}
    outcome = read(text, **dates, competing_time="death_date").outcome
    assert (list(outcome.time), list(outcome.cause)) == ([2, 4, 10, 10], [1, 2, 0, 0])
    asked("competing_time", text, **dates)  # the dead are not at risk until the cut-off


@pytest.mark.parametrize(("dead", "when"), [("death", "death_days"), ("obito", "tempo_total")])
def test_censored_patients_who_died_are_asked_about(dead, when):
    frame = two_endpoints().rename(columns={"death": dead, "death_days": when})
    died = ((frame["relapse"] == 0) & (frame[dead] == 1)).sum()
    question = asked("competing_event", frame, event="relapse")
    assert f"{died} censored patients died" in question.prompt
    compete, join, censor = (
        read(frame, event="relapse", **reply.changes) for reply in question.replies
    )
    assert compete.outcome.competing.sum() == died and list(compete.predictors) == ["age"]
    assert join.outcome.events == frame["relapse"].sum() + died
    assert censor.outcome.causes == 1 and censor.notices[0].topic == "competing events censored"
    assert all(repeats_alike(frame, cohort) for cohort in (compete, join, censor))


@pytest.mark.parametrize(
    ("text", "event"),
    [
        (
            "_PATIENT,OS,OS.time,DSS,DSS.time\na,0,9,0,9\nb,1,5,1,5\nc,1,7,0,7\nd,1,3,,3\n",
            "DSS",
        ),
        (
            "OS_STATUS,OS_MONTHS,DSS_STATUS,DSS_MONTHS\n0:LIVING,9,0:ALIVE OR DEAD TUMOR FREE,9\n"
            "1:DECEASED,5,1:DEAD WITH TUMOR,5\n1:DECEASED,7,0:ALIVE OR DEAD TUMOR FREE,7\n"
            "1:DECEASED,3,,3\n",
            "DSS_STATUS",
        ),
        (
            "Survival months,Vital status recode,SEER cause-specific death classification\n"
            "9,Alive,Alive or dead of other cause\n5,Dead,Dead (attributable to this cancer dx)\n"
            "7,Dead,Alive or dead of other cause\n3,Dead,Dead (missing/unknown COD)\n",
            "SEER cause-specific death classification",
        ),
    ],
)
def test_a_convention_s_other_deaths_compete_unasked(text, event):
    cohort = read(text, event=event)
    assert (list(cohort.outcome.time), list(cohort.outcome.cause)) == ([9, 5, 7], [0, 1, 2])
    assert flow(cohort) == {"Death of unknown cause": 1} and repeats_alike(text, cohort)
    assert cohort.reading.endpoint.event_free_is_alive


def test_a_time_to_death_or_last_contact_shows_no_death():
    frame = two_endpoints().query("relapse == 1 or death == 0").reset_index(drop=True)
    frame.loc[0, "death_days"] = np.nan
    assert read(frame, event="relapse").outcome.causes == 1


def test_a_format_1_cohort_takes_its_competing_form():
    frame = with_status(["alive", "dead", "transplant"])
    new = read(frame)
    endpoint = replace(new.reading.endpoint, competing_name=None, other_events=("transplant",))
    old = replace(
        new,
        reading=replace(new.reading, endpoint=endpoint),
        outcome=new.outcome.cause_specific(),
        other_event=new.outcome.competing,
    )
    again = old.as_competing()
    assert list(again.outcome.cause) == [0, 1, 2] and again.outcome.causes == 2
    assert again.reading.endpoint.competing_name == "transplant"
    assert old.notices and not again.notices and not again.other_event.any()
    unsure = replace(old.reading, endpoint=replace(endpoint, other_events=("2", "3")))
    with pytest.raises(InputError, match="Read its file again"):
        replace(old, reading=unsure, other_event=old.outcome.censored).as_competing()


def test_the_cohort_s_figure_has_each_cumulative_incidence():
    figure = cohort_figure(read(with_status(["transplant", "dead", "alive", "dead"])))
    ends = {trace.name: trace.y[-1] for trace in figure.data if trace.name}
    assert ends == pytest.approx({"Death": 0.75, "Transplant": 0.25})


def three_fates(frame):
    return np.where(frame["relapse"] == 1, 1, 2 * frame["death"]).tolist()


@pytest.mark.parametrize("name", ["death_time", "os_months"])
@pytest.mark.parametrize(("days", "digits"), [(30.4375, 1), (30, 2), (30.44, 0), (365, 2)])
def test_deaths_timed_in_another_unit_are_found_and_converted(name, days, digits):
    frame = two_endpoints()
    frame[name] = (frame.pop("death_days") / days).round(digits)
    chosen = {"time": "relapse_days", "event": "relapse"}
    usual = asked("competing_event", frame, **chosen).replies[0]
    cohort = read(frame, **chosen, **usual.changes)
    assert list(cohort.outcome.cause) == three_fates(frame)
    assert list(cohort.outcome.time) == list(frame["relapse_days"])
    assert cohort.reading.choices.unit == "days" and repeats_alike(frame, cohort)


def test_without_ties_the_stated_units_convert_and_an_impossible_order_is_refused():
    text = "relapse_days,relapse,os_weeks,death\n20,1,9,1\n30,0,2,1\n"
    own = {"time": "relapse_days", "event": "relapse", "competing_event": "death"}
    assert list(read(text, **own, competing_time="os_weeks").outcome.time) == [20, 14]
    frame = two_endpoints().eval("death_days = death_days / 100")
    with pytest.raises(InputError, match="one unit"):
        read(frame, **own, competing_time="death_days")


@pytest.mark.parametrize("name", ["date_of_death", "Sterbedatum", "fecha de fallecimiento"])
def test_a_date_of_death_beside_durations_is_found(name):
    frame = two_endpoints()
    start = np.datetime64("2010-01-01") + np.arange(len(frame))
    died = start + frame.pop("death_days").to_numpy(int)
    fates, dead = three_fates(frame), frame.pop("death") == 1
    frame = frame.assign(op=start.astype(str), **{name: np.where(dead, died.astype(str), None)})
    assert (
        list(read(frame, **asked("competing_time", frame).replies[0].changes).outcome.cause)
        == fates
    )


@pytest.mark.parametrize("days", [1, 30.4])
def test_two_endpoints_are_told_apart_under_names_that_say_nothing(days):
    named = two_endpoints(500)
    frame = named.eval(f"death_days = death_days / {days}").round(1).set_axis(list("abcde"), axis=1)
    chosen = {"time": "b", "event": "c", "event_value": 1}
    usual, _, later, earlier = asked("competing_event", frame, **chosen).replies
    assert list(read(frame, **chosen, **usual.changes).outcome.cause) == three_fates(named)
    assert all(read(frame, **chosen, **one.changes).outcome.causes == 1 for one in (later, earlier))
    assert asks("time", frame, time="d", event="c", event_value=1) == [("b", None)]
    assert read(frame, time="d", event="e", event_value=1).outcome.causes == 1


@pytest.mark.parametrize(
    ("name", "values"),
    [("v9", [0, 1, 1]), ("v9", ["V", "F", "F"]), ("Todesursache", [None, "Tumor", "Herz"])],
)
def test_a_column_that_marks_every_event_and_some_censored_is_asked(name, values):
    cause = np.random.default_rng(0).integers(0, 3, 200)
    frame = with_status((cause == 1).astype(int)).assign(**{name: [values[i] for i in cause]})
    usual = asked("competing_event", frame).replies[0]
    assert list(read(frame, **usual.changes).outcome.cause) == list(cause)


def test_a_strong_or_common_predictor_is_no_second_status():
    random = np.random.default_rng(0)
    event = np.arange(400) % 10 == 0
    strong = random.random(400) < np.where(event, 0.8, 0.3)
    frame = with_status(event.astype(int)).assign(a=strong, b=event | (random.random(400) < 0.9))
    assert list(read(frame).predictors) == ["a", "b"]


def test_a_label_that_tells_of_an_earlier_event_is_asked():
    frame = with_status(["Alive without relapse", "Relapse", "Alive after relapse"])
    too, censored = asked("event_values", frame).replies
    assert list(read(frame, **too.changes).outcome.cause) == [0, 1, 1]
    assert list(read(frame, **censored.changes).outcome.cause) == [0, 1, 0]


def test_a_form_that_all_with_the_event_completed_is_no_second_status():
    cause = np.arange(150) % 3
    frame = with_status((cause == 1) * 1).assign(record_id=range(150), end_complete=2 * (cause > 0))
    assert read(frame).outcome.causes == 1


@pytest.mark.parametrize("words", [["sağ", "kanser", "diğer"], [None, "kanser", "diğer"]])
def test_causes_of_death_in_unknown_words_are_asked(words):
    cause = np.arange(300) * 7 % 5 % 3
    frame = with_status(1 * (cause == 1), "dss").assign(durum=np.array(words)[cause])
    compete = asked("competing_event", frame, time="time", event="dss").replies[0]
    cohort = read(frame, time="time", event="dss", **compete.changes)
    assert list(cohort.outcome.cause) == list(cause)


def test_deaths_under_unknown_names_are_asked_and_never_a_predictor():
    frame = two_endpoints().rename(columns={"death_days": "aika", "death": "kuollut"})
    choices = {"time": "relapse_days", "event": "relapse"}
    ignored = read(frame, no_competing=True, **choices)
    assert list(ignored.predictors) == ["age"] and ignored.notices
    timed = frame.assign(aika=frame["aika"].where(frame.pop("kuollut") == 1))
    assert asked("competing_event", timed, **choices).replies[0].changes == {
        "competing_time": "aika"
    }

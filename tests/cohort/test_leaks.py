"""Leaks that only the values show. Columns named `kept` must stay, and `x` and `y` must go."""

import numpy as np
import pandas as pd
import pytest

from tests.cohort.samples import read, simulated, used

BASE, RANDOM = simulated(400), np.random.default_rng(5)
N, TIME, EVENT, AGE = len(BASE), BASE["time"], BASE["event"] == 1, BASE["age"]
U, V = RANDOM.random((2, N))
START, YEAR = RANDOM.integers(0, 900, N), RANDOM.uniform(2000, 2010, N)
OTHER, LEVELS = RANDOM.exponential(1500, N).round(), RANDOM.choice(list("abc"), N)
HAD = OTHER < TIME
FIRST = pd.Timestamp("2000-01-01") + pd.to_timedelta((YEAR - 2000) * 365 // 1, "D")
END, BORN = FIRST + pd.to_timedelta(TIME, "D"), FIRST - pd.to_timedelta(9000 + 20 * START, "D")

LEAKS = {
    "end minus start": {"kept": START, "x": START + TIME - 1},
    "whole years": {"kept": YEAR // 1, "x": (YEAR + TIME / 365.25) // 1},
    "two units": {"x": (AGE * 365.25 + TIME).round()},
    "days to birth": {"kept": -START - 20_000, "x": START + 20_000 + TIME},
    "with slips and blanks": {
        "kept": np.where(V < 0.2, np.nan, START),
        "x": (START + TIME) * np.where(U < 0.04, 10, 1),
    },
    "sum": {"x": (TIME * U).round(), "y": TIME - (TIME * U).round()},
    "another event, blank for never": {"x": np.where(HAD, OTHER, np.nan)},
    "another event, with its status": {"x": np.where(HAD, OTHER, 0), "y": HAD},
    "another event, with a code": {"x": np.where(HAD, OTHER, 99999)},
    "an early event, a million for never": {"x": np.where(U < 0.3, V * TIME.clip(0, 90) // 1, 1e6)},
    "another event in months": {"x": (np.minimum(OTHER, TIME) / 30.44).round(1)},
    "a later event in months": {"x": ((TIME + EVENT * OTHER) / 30.44).round(1)},
    "died before the interview": {
        "x": np.where((TIME < 200) & (EVENT | (U < 0.02)), "z", np.where(V < 0.15, None, LEVELS))
    },
    "some died before it": {"x": np.where(EVENT & (TIME < 450) & (U < 0.8), "z", LEVELS)},
    "some causes of death": {"x": np.where(EVENT & (U < 0.4), LEVELS, "keine Angabe")},
    "numbered causes of death": {"x": np.where(EVENT & (U < 0.4), 100 + START, 0)},
    "one cause of death": {"x": EVENT & (U < 0.4)},
    "the age at another event": {"x": np.where(HAD, (AGE + OTHER / 365.25).round(1), np.nan)},
    "months as numbers and as text": {
        "x": (2000 + TIME // 365) * 100 + START % 12 + 1,
        "y": [f"{month % 12 + 1}/{2000 + month % 24 // 12}" for month in START],
    },
    "a date as a number": {"x": END.dt.strftime("%d%m%Y").astype(int), "kept": 100_000 + START},
    "a year beside a date": {"x": END.dt.year, "y": FIRST},
    "an age beside two dates": {"x": (END - BORN).dt.days // 365.25, "y": FIRST, "z": BORN},
    "a year and an age at the start": {"kept": FIRST.year, "y": FIRST, "x": END, "z": BORN},
    "an age before baseline": {"kept": np.where(U < 0.5, (AGE - OTHER / 365).round(1), np.nan)},
    "intervals before baseline": {
        "kept": RANDOM.exponential(60, N).round(),
        "kept_days_to_surgery": np.where(U < 0.5, OTHER / 4, np.nan),
        "kept_or_never": np.where(U < 0.5, OTHER / 4, 1e6),
    },
}


def assert_screened(columns, base=BASE, **choices):
    cohort = read(base.assign(**columns), time="time", event="event", **choices)
    assert used(cohort) == ["age", "sex", *(name for name in columns if name.startswith("kept"))]


@pytest.mark.parametrize("kind", LEAKS)
def test_leaks(kind):
    assert_screened(LEAKS[kind])


def test_causes_of_death_leak_where_everyone_is_followed_for_a_year():
    year = BASE.assign(time=np.where(EVENT, np.ceil(365 * V), 365))
    assert_screened({"x": np.where(EVENT & (U < 0.5), LEVELS, "-")}, year)


@pytest.mark.parametrize("seed", range(5))
def test_a_level_of_early_events_is_found_in_a_small_cohort(seed):
    base = simulated(150, seed)
    early = (base["event"] == 1) & (base["time"] <= base["time"].quantile(0.07))
    assert_screened({"x": np.where(early, "z", LEVELS[:150])}, base)


def test_an_early_period_in_which_everyone_died_stays():
    period = START // 300
    death, end = 1 + OTHER // 3, np.where(period < 2, 9000, 600 * V // 1)
    assert_screened({"kept": period}, BASE.assign(time=np.minimum(death, end), event=death < end))


CAUSE = EVENT * (1 + (U < 0.4))


@pytest.mark.parametrize(
    "x", [EVENT, CAUSE == 2, np.where(EVENT, V, np.nan), (TIME / 7).where(CAUSE == 2)]
)
def test_leaks_of_a_competing_event(x):
    roles = {"event_values": ("1",), "competing_values": ("2",)}
    assert_screened({"x": x}, BASE.assign(event=CAUSE), **roles)


def test_leaks_with_delayed_entry():
    since = (TIME / 365.25).round(2)
    late = BASE.assign(time=AGE + since)
    assert_screened({"x": (late["time"] * 12).round()}, late, entry="age")
    assert_screened({"x": AGE + np.minimum(since, (OTHER / 365).round(2))}, late, entry="age")
    assert_screened({"kept": (AGE * U).round(1)}, late, entry="age")


def test_a_pair_is_found_among_many_columns():
    genes = pd.DataFrame(RANDOM.normal(size=(N, 900)).round(2)).add_prefix("g")
    genes.insert(300, "first", YEAR.round(1))
    genes.insert(600, "last", (YEAR + TIME / 365.25).round(1))
    assert set(read(BASE.join(genes)).reading.excluded) == {"time", "event", "last"}


@pytest.mark.parametrize("seed", range(6))
def test_strong_predictors_are_no_leaks(seed):
    random = np.random.default_rng(seed)
    marker, carrier = random.lognormal(3, 1, 800).round(1), random.random(800) < 0.1 * (seed + 1)
    a, b = random.multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], 800).T
    rate = 20.0**carrier * (20 / marker) ** (seed % 3) * np.exp(2 * (a - b))
    time = 60 * (random.exponential(size=800) / rate) ** (1 / (1 + seed % 2))
    frame = pd.DataFrame({"marker": marker, "carrier": carrier, "a": a, "b": b})
    cohort = read(frame.assign(time=np.ceil(time.clip(0, 200)), event=time < 200))
    assert used(cohort) == list(frame)


def test_only_names_the_predictors_and_warns_of_a_leak_among_them():
    frame = BASE.assign(x=EVENT, z=U)
    cohort = read(frame, only=("z", "SEX"))
    assert (used(cohort), list(cohort.descriptors)) == (["sex", "z"], ["age"])
    assert read(frame, only=("x",)).reading.leaking == ("x",)

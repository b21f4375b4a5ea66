import pytest

from consurv.cohort.records import Endpoint
from consurv.errors import InputError
from consurv.present.times import Times


def times_in(unit, horizon, end):
    return Times(Endpoint("death", unit, ""), horizon, end)


@pytest.mark.parametrize(
    ("typed", "days"),
    [
        ("2", 730.5),
        ("18 months", 547.875),
        ("18mo", 547.875),
        ("365 days", 365),
        ("1,000 Days", 1000),
        ("1,5 yrs", 547.875),
        ("6 wk", 42),
        ("5 years", 1826),  # the horizon, as it is offered
    ],
)
def test_a_number_is_in_the_unit_shown_and_any_other_can_be_said(typed, days):
    times = times_in("days", 1826, 4000)
    assert times.label("At") == "At (years)"
    assert times.read(typed) == pytest.approx(days)


@pytest.mark.parametrize(
    "typed", ["", "soon", "-1", "0", "1,2,3", "3 moons", "1 s", "1e999", "1 2"]
)
def test_what_is_no_time_is_refused(typed):
    with pytest.raises(InputError):
        times_in("days", 1826, 4000).read(typed)


def test_nothing_is_converted_where_the_unit_is_not_known():
    assert times_in("cycles", 5, 12).read("7 cycles") == times_in(None, 5, 12).read("7") == 7
    with pytest.raises(InputError, match="no stated unit"):
        times_in(None, 5, 12).read("18 months")

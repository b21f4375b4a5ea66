import pytest

from consurv.present.axes import time_axis
from consurv.present.escaping import markdown, plot_label
from consurv.words import duration, number


@pytest.mark.parametrize(
    ("time", "unit", "words"),
    [
        (1826.25, "days", "5 years"),
        (1826, "days", "5 years"),
        (365, "days", "1 year"),
        (1800, "days", "1,800 days"),
        (60, "months", "5 years"),
        (18, "months", "18 months"),
        (52, "weeks", "52 weeks"),
        (1, "days", "1 day"),
        (0, "days", "0 days"),
        (2.5, "years", "2.5 years"),
        (112.5, "months", "112.5 months"),
        (60, None, "60 time units"),
    ],
)
def test_durations_read_as_people_say_them(time, unit, words):
    assert duration(time, unit) == words


def test_numbers_keep_their_zeros_and_their_size():
    assert [number(x) for x in (100, 0.000123456, 1234567.8, -2.50)] == [
        *("100", "0.000123", "1,234,568", "-2.5")
    ]


def test_long_follow_up_is_drawn_in_years():
    assert time_axis("days", 7000).scale(730.5) == 2
    assert time_axis("days", 7000).title == "Time (years)"
    assert time_axis("days", 90).title == "Time (days)"
    assert time_axis(None, 7000).scale(730.5) == 730.5


def test_ordinary_names_are_left_alone():
    for name in ("tumour_size", "Age (years)", "gbsg.csv", "HER2-positive", "50% or more"):
        assert markdown(name) == name


def test_plot_labels_hold_no_tags_and_no_template_fields():
    assert plot_label("<a href='x'>%{y} $") == "&lt;a href='x'&gt;%&#123;y} &#36;"

"""What is kept for a visitor: whose it is, and for how long."""

import time

import pytest
from streamlit.testing.v1 import AppTest

from consurv.cohort.records import Choices
from consurv_dashboard.workspace import memory
from consurv_dashboard.workspace.carrying import carried_over
from tests.simulate import table_of


def page():
    import streamlit as st

    from consurv_dashboard.widgets import kept
    from consurv_dashboard.workspace import memory

    memory.enter(st.session_state.who, st.session_state.study)
    st.text_input("Cuts", **kept("cuts", "tertiles"))


def tab(who="one visitor", study="one study"):
    app = AppTest.from_function(page, default_timeout=60)
    app.session_state.who, app.session_state.study = who, study
    return app.run()


def shown(app):
    return app.run().text_input[0].value


@pytest.fixture
def first():
    yield tab().text_input[0].set_value("50, 70").run()
    memory.forget_study("")


def test_a_choice_belongs_to_its_visitor_and_study_and_each_tab_keeps_its_own(first):
    assert shown(tab(who="another")) == shown(tab(study="another")) == "tertiles"
    second = tab()
    assert shown(second) == "50, 70"
    second.text_input[0].set_value("60").run()
    assert (shown(first), shown(second), shown(tab())) == ("50, 70", "60", "60")


@pytest.mark.parametrize(("hours", "left"), [(11.9, "50, 70"), (12.1, "tertiles")])
def test_it_goes_after_twelve_hours_even_from_an_open_tab(first, monkeypatch, hours, left):
    later = time.time() + hours * 3600
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        memory.forget_old()
    assert shown(first) == shown(tab()) == left


def test_it_goes_with_its_study_and_no_other(first):
    memory.forget_study("another")
    assert shown(first) == "50, 70"
    memory.forget_study("one study")
    assert shown(first) == shown(tab()) == "tertiles"


def test_a_mended_file_takes_over_the_choices_that_still_apply():
    old = table_of("days,state,age,sex,ward\n5,dead,60,f,a\n6,alive,61,m,b\n7,aliev,62,m,b")
    new = table_of("days,state,age,sex\n5,dead,60,f\n6,alive,61,m\n7,alive,62,m")
    given = {"time": "days", "event": "state", "event_values": ("dead",)}
    choices = Choices(
        **given, censored_values=("alive", "aliev", "(blank)"), exclude=("ward", "sex")
    )
    kept = Choices(**given, censored_values=("alive", "(blank)"), exclude=("sex",))
    assert carried_over(choices, old, new) == kept
    no_status = table_of("days,age,sex,ward\n5,60,f,a\n6,61,m,b")
    assert carried_over(choices, old, no_status).censored_values == ()
    assert carried_over(choices, old, table_of("days,state,size\n5,dead,1\n6,alive,2")) is None

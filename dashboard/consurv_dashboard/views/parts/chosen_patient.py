"""The patient whom this tab is looking at. It is kept in the session, never in the URL."""

import streamlit as st

from consurv.study import store
from consurv_dashboard.workspace import session

_CHOSEN = "chosen_patient"


def choose(row: int | None) -> None:
    """Look at this row of the current study's cohort, or at nobody."""
    st.session_state[_CHOSEN] = (_study(), None if row is None else int(row))


def chosen() -> int | None:
    """The row chosen in the current study. A choice made in another study does not count."""
    study, row = st.session_state.get(_CHOSEN, (None, None))
    return row if study == _study() else None


def _study() -> str:
    # Not `study_key`, which also changes when a method is added to the same patients.
    return store.read_summary(session.study_folder()).id

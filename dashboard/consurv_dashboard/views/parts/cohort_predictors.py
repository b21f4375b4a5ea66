"""Choosing the predictors, and saying why each other column is left out."""

import pandas as pd
import streamlit as st

from consurv.cohort.records import Reading
from consurv.cohort.screening import screen
from consurv.words import counted
from consurv_dashboard.views.parts.cohort_file import Draft
from consurv_dashboard.widgets import show_table

_MOST_CHIPS = 80
_SHOW_EVERY_CHIP = '<style>[data-testid="stMultiSelect"] div {max-height: none}</style>'
_NEVER = (screen.OUTCOME, screen.EMPTY)


def ask_predictors(draft: Draft, reading: Reading) -> None:
    """The controls, which change `draft`, and the table of what `reading` left out."""
    given = draft.choices
    used = [predictor.name for predictor in reading.predictors]
    possible = [name for name in draft.table.frame if reading.excluded.get(name) not in _NEVER]

    def use(wanted: list[str]) -> None:
        gone, new = set(used) - set(wanted), set(wanted) - set(used)
        by_default = {name for name in new if reading.excluded[name] != screen.BY_CHOICE}
        include = (set(given.include) - gone) | by_default
        exclude = (set(given.exclude) - new) | (gone - set(given.include))
        draft.change(include=tuple(sorted(include)), exclude=tuple(sorted(exclude)))

    if len(used) <= _MOST_CHIPS:
        st.html(_SHOW_EVERY_CHIP)
        st.multiselect(
            f"Predictors ({len(used)})",
            possible,
            placeholder="Choose columns",
            help="Use only what is known at the start of follow-up. Remove a column here, or add "
            "one that was left out. A blank never drops a patient.",
            **draft.bound("predictors", used, use),
        )
    else:
        st.markdown(f"**{counted(len(used), 'predictor')}** are used.")
        left, right = st.columns(2)
        left.multiselect(
            "Leave out",
            [*given.exclude, *(name for name in used if name not in given.include)],
            placeholder="Choose columns",
            **draft.bound("exclude", list(given.exclude), lambda n: draft.change(exclude=tuple(n))),
        )
        left_out = [name for name in possible if name in reading.excluded]
        right.multiselect(
            "Put back",
            [*given.include, *(name for name in left_out if name not in given.exclude)],
            placeholder="Choose columns",
            **draft.bound("include", list(given.include), lambda n: draft.change(include=tuple(n))),
        )
    numbers = [predictor.name for predictor in reading.predictors if predictor.kind == "number"]
    st.multiselect(
        "Numbers that are codes for categories",
        list(dict.fromkeys([*given.categories, *numbers])),
        placeholder="None",
        help="Such as a hospital's number, or 1, 2 and 3 for three histological types.",
        **draft.bound(
            "categories", list(given.categories), lambda n: draft.change(categories=tuple(n))
        ),
    )
    reasons = [(name, why) for name, why in reading.excluded.items() if why != screen.OUTCOME]
    if reasons:
        reasons.sort(key=lambda pair: pair[1] == screen.EMPTY)
        st.markdown(f"**{counted(len(reasons), 'column')} left out**")
        table = pd.DataFrame(reasons, columns=["Column", "Why it is left out"])
        show_table(table, "columns left out", rows=16)

"""Choosing the predictors, and saying why each other column is left out."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import streamlit as st

from consurv.cohort.records import Reading
from consurv.cohort.screening import screen
from consurv.present.escaping import markdown
from consurv.words import counted, listed
from consurv_dashboard.views.parts.cohort_draft import Draft
from consurv_dashboard.widgets import show_table

_MOST_CHIPS = 80
_MOST_NAMED = 10
_SHOW_EVERY_CHIP = '<style>[data-testid="stMultiSelect"] div {max-height: none}</style>'


def ask_predictors(draft: Draft, reading: Reading) -> None:
    """The controls, which change `draft`, and the table of what `reading` left out."""
    used = [predictor.name for predictor in reading.predictors]
    possible = [
        name for name in draft.columns if screen.can_put_back(reading.excluded.get(name, ""))
    ]
    st.html(_SHOW_EVERY_CHIP)
    with st.container():
        if len(used) <= _MOST_CHIPS:
            _ask_each(draft, reading, used, possible)
        else:
            names = markdown(listed(used, most=_MOST_CHIPS))
            st.markdown(f"**{counted(len(used), 'predictor')}:** {names}.")
            ask_exceptions(draft, used, [name for name in possible if name in reading.excluded])
    with st.container():
        _show_left_out(reading)
    is_open = draft.said.get("typing", False)
    state = draft.bound("typing", is_open, lambda on: draft.said.update(typing=on))
    with st.expander("More: keep only a few, categories and missing codes", **state) as box:
        if box.open:
            _ask_only(draft, possible)
            _ask_types(draft, reading)


def ask_exceptions(draft: Draft, used: list[str], left_out: list[str]) -> None:
    """Columns to leave out or put back. It needs no reading, so it also serves a refusal."""
    given, (left, right) = draft.choices, st.columns(2)
    _ask_list(left, draft, "exclude", "Leave out", (n for n in used if n not in given.include))
    _ask_list(right, draft, "include", "Put back", (n for n in left_out if n not in given.exclude))


def _ask_each(draft: Draft, reading: Reading, used: list[str], possible: list[str]) -> None:
    given = draft.choices

    def use(wanted: list[str]) -> None:
        gone, new = set(used) - set(wanted), set(wanted) - set(used)
        if given.only and wanted:
            _keep_only(draft, wanted)
            return
        by_default = {name for name in new if reading.excluded[name] != screen.BY_CHOICE}
        include = (set(given.include) - gone) | by_default
        exclude = (set(given.exclude) - new) | (gone - set(given.include))
        draft.change(include=tuple(sorted(include)), exclude=tuple(sorted(exclude)), only=())

    st.multiselect(
        f"Predictors ({len(used)})",
        list(dict.fromkeys([*possible, *used])),
        placeholder="Choose columns",
        help="Remove a column here, or add one that was left out. A blank never drops a patient.",
        **draft.bound("predictors", used, use),
    )


def _keep_only(draft: Draft, wanted: list[str]) -> None:
    given = draft.choices
    exclude = tuple(name for name in given.exclude if name not in wanted)
    include = tuple(name for name in given.include if name in wanted or not wanted)
    draft.change(only=tuple(wanted), include=include, exclude=exclude)


def _ask_only(draft: Draft, possible: list[str]) -> None:
    only = list(draft.choices.only)
    st.multiselect(
        "Keep only these predictors",
        list(dict.fromkeys([*possible, *only])),
        placeholder="Every suitable column",
        **draft.bound("only", only, lambda wanted: _keep_only(draft, wanted)),
    )


def _ask_types(draft: Draft, reading: Reading) -> None:
    left, right = st.columns(2)
    _ask_list(
        left,
        draft,
        "categories",
        "Numbers that are codes for categories",
        (predictor.name for predictor in reading.predictors if predictor.kind == "number"),
        help="Such as a hospital's number, or 1, 2 and 3 for three histological types.",
    )
    _ask_list(
        right,
        draft,
        "keep_codes",
        "Columns in which a code such as 999 is a real value",
        (predictor.name for predictor in reading.predictors if predictor.codes),
        help="Such a code, far from a column's other values, is otherwise read as a blank.",
    )


def _ask_list(
    place: Any, draft: Draft, field: str, label: str, columns: Iterable[str], **options: Any
) -> None:
    offered = list(dict.fromkeys([*getattr(draft.choices, field), *columns]))
    place.multiselect(label, offered, placeholder="None", **options, **draft.bound_list(field))


def _show_left_out(reading: Reading) -> None:
    reasons = [(name, why) for name, why in reading.excluded.items() if why != screen.OUTCOME]
    if not reasons:
        return
    dull = (screen.EMPTY, screen.BY_CHOICE, *screen.HARMLESS)
    reasons.sort(key=lambda pair: pair[1] in dull)
    names = markdown(listed((name for name, _ in reasons), most=_MOST_NAMED))
    with st.expander(f"**Left out:** {names}. See why"):
        table = pd.DataFrame(reasons, columns=["Column", "Why it is left out"])
        show_table(table, "columns left out", rows=16)

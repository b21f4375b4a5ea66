"""Split a cohort, and see each group's Kaplan-Meier curve against its predicted curves."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.evaluation.curves import Curves
from consurv.evaluation.estimate import Estimate
from consurv.evaluation.splits import (
    MAX_GROUPS,
    Split,
    parse_cuts,
    split_column,
    splits_into_ranges,
)
from consurv.evaluation.subgroups import TINY_GROUP
from consurv.study.splits import column_of, outcome_made, split_names
from consurv_dashboard.figures.subgroups import (
    DrawnGroups,
    distance_table,
    drawn_groups,
    panel_figure,
    subgroup_figure,
)
from consurv_dashboard.text import count, duration, markdown, number
from consurv_dashboard.widgets import show_error, show_figure, show_table

TOGETHER, APART = "All together", "A panel a group"
MOST_BANDS = 4


def show_subgroups(
    cohort: Cohort,
    curves: Mapping[str, Curves],
    horizon: float,
    key: str,
    *,
    data_key: str | None = None,
    selections: Mapping[str, Callable[[], Split]] | None = None,
    barred: Collection[str] = (),
) -> None:
    """The whole block. The first of `curves` gives the predicted risk and is drawn at first.

    `key` prefixes the widgets' keys. `data_key` turns caching on, and must change whenever the
    cohort or the curves do. `selections` are further splits by name; `barred` columns are none.
    """
    main, selections = next(iter(curves)), selections or {}
    when = duration(horizon, cohort.reading.outcome.unit)
    # Options are told apart by their text, which a column may share with anything else.
    options = {f"Predicted risk at {when}": ("risk", main)}
    options |= {f"Selection: {name}": ("selection", name) for name in selections}
    for name in split_names(cohort):
        if name not in barred:
            options[f"{name} (column)" if name in options else name] = ("column", name)

    controls = st.container(horizontal=True, vertical_alignment="bottom")
    label = controls.selectbox("Split by", list(options), key=f"{key}-by", width=320)
    kind, name = options[label]
    try:
        if kind == "selection":
            split = selections[name]()
        elif kind == "risk":
            risk = pd.Series(100 * (1 - curves[main].at(horizon).astype(float)))
            split = _in_percent(_ask_ranges(risk, controls, f"{key}-{label}", "10, 30 (in %)"))
        else:
            split = _ask_ranges(column_of(cohort, name), controls, f"{key}-{label}")
    except InputError as error:
        show_error(error)
        return

    methods, layout = _ask_methods(list(curves), key)
    chosen = {method: curves[method] for method in methods}
    if data_key is None:
        drawn = drawn_groups(cohort, split, chosen, horizon)
    else:
        what = (data_key, label, split.labels, hash(split.codes.tobytes()), tuple(methods))
        drawn = _drawn_groups(what, cohort, split, chosen, horizon)
    if layout == APART:
        show_figure(panel_figure(drawn), f"{key}-curves", key=f"{key}-panels")
    else:
        bands = len(split.labels) <= MOST_BANDS
        show_figure(subgroup_figure(drawn, label, bands=bands), f"{key}-curves")
    st.caption(
        "Solid steps are what happened (Kaplan-Meier), with ticks where a patient was censored"
        + (" and a shaded 95% confidence band" if layout == APART or bands else "")
        + ". Dashed lines are the group's mean prediction. A curve ends where too few remain at "
        "risk." + ("" if layout == APART or bands else f" For confidence bands, choose “{APART}”.")
    )
    if kind == "selection":
        st.caption("A region chosen by eye on the map is exploratory: it may owe much to chance.")
        if undrawn := np.count_nonzero(split.codes < 0):
            st.caption(f"The {count(undrawn, 'patient')} left off the map are in neither group.")
    show_distances(drawn, key)
    if hidden := [*outcome_made(cohort.reading), *barred]:
        names = ", ".join(markdown(name) for name in list(dict.fromkeys(hidden))[:10])
        st.caption(f"Not offered as a split, since it can tell the outcome: {names}.")


def split_by_selection(key: str, name: str) -> None:
    """Have the block with this `key` open on a saved selection."""
    st.session_state[f"{key}-by"] = f"Selection: {name}"


def show_distances(drawn: DrawnGroups, key: str) -> None:
    """How far each group's prediction is from what happened, in words and as a table."""
    groups, unit = drawn.subgroups.groups, drawn.axis.unit
    if tiny := [group for group in groups if group.tiny]:
        names = ", ".join(f"{markdown(g.label)} ({count(g.patients, 'patient')})" for g in tiny)
        st.warning(
            f"Tiny {'group' if len(tiny) == 1 else 'groups'}: {names}. With under {TINY_GROUP} "
            "patients, an observed curve is mostly chance.",
            icon=":material/warning:",
        )
    if not drawn.methods:
        return
    horizon = drawn.subgroups.horizon
    st.markdown(
        "**How far the prediction is from what happened** (subgroup distance): the average gap "
        f"between the two curves up to {markdown(duration(horizon, unit))}, in percentage points. "
        "Where its 95% interval starts at 0, chance alone could explain the gap."
    )
    rows: list[dict[str, Any]] = []
    for group in groups:
        median = "not reached" if group.median is None else number(group.median)
        row = {"Group": group.label, "Patients": group.patients, "Events": group.events}
        row[f"Median ({unit or 'time units'})"] = median
        for method, gap in group.distance.items():
            ends = [None if v is None else 100 * v for v in (gap.value, gap.low, gap.high)]
            text = Estimate(*ends, gap.reason).text(1)
            if gap.value is not None and group.distance_until < horizon:
                text += f", up to {duration(group.distance_until, unit)}"
            row[f"Gap: {method}"] = text
        rows.append(row)
    show_table(pd.DataFrame(rows), f"{key}-distances", download=distance_table(drawn))


def _ask_ranges(values: pd.Series, controls: Any, key: str, example: str | None = None) -> Split:
    if not splits_into_ranges(values):
        return split_column(values)
    typed = st.session_state.get(f"{key}-cuts", "").strip()
    groups = controls.selectbox(
        "Groups of equal size",
        range(2, MAX_GROUPS + 1),
        index=1,
        key=f"{key}-groups",
        disabled=bool(typed),
        width=160,
    )
    example = example or ", ".join(f"{cut:.3g}" for cut in np.nanquantile(values, [0.25, 0.75]))
    text = controls.text_input(
        "Or cut at", key=f"{key}-cuts", placeholder=f"such as {example}", max_chars=200, width=200
    )
    return split_column(values, groups, parse_cuts(text.replace("%", "")))


def _in_percent(split: Split) -> Split:
    labels = tuple(f"{label}%" if label[-1].isdigit() else label for label in split.labels)
    return Split(labels, split.codes, split.cuts)


def _ask_methods(names: list[str], key: str) -> tuple[list[str], str]:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        methods = names
        if len(names) > 1:
            methods = st.pills(
                "Predictions to show",
                names,
                selection_mode="multi",
                default=names[0],
                format_func=markdown,
                key=f"{key}-methods",
            )
        layout = st.segmented_control(
            "Layout", [TOGETHER, APART], default=TOGETHER, required=True, key=f"{key}-layout"
        )
    return [name for name in names if name in methods], layout


@st.cache_resource(max_entries=32, show_spinner=False)
def _drawn_groups(
    what: tuple, _cohort: Cohort, _split: Split, _curves: Mapping[str, Curves], horizon: float
) -> DrawnGroups:
    return drawn_groups(_cohort, _split, _curves, horizon)

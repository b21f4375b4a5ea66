"""Split a cohort, and see each group's Kaplan-Meier curve against its predicted curves."""

from collections.abc import Callable, Collection, Mapping
from hashlib import sha256

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from consurv.cohort.columns import column_of, split_names
from consurv.cohort.records import Cohort
from consurv.curves import Curves
from consurv.errors import InputError
from consurv.evaluation.splits import (
    MAX_GROUPS,
    Split,
    parse_cuts,
    split_column,
    splits_into_ranges,
)
from consurv.evaluation.subgroups import TINY_GROUP
from consurv.plots.groups import panel_figure, subgroup_figure
from consurv.present.escaping import markdown
from consurv.present.subgroups import (
    DrawnGroups,
    distance_table,
    distance_table_in_words,
    drawn_groups,
    risk_label,
    split_percentages,
)
from consurv.words import counted, duration, number
from consurv_dashboard.widgets import show_error, show_figure, show_table

TOGETHER, APART = "All together", "A panel a group"
MOST_BANDS = 4  # groups whose bands can overlap and still be read
MOST_TOGETHER = 3  # methods that dashes alone can tell apart
MOST_NAMED = 10


def show_subgroups(
    cohort: Cohort,
    curves: Mapping[str, Curves],
    horizon: float,
    key: str,
    *,
    data_key: str | None = None,
    selections: Mapping[str, Callable[[], Split]] | None = None,
) -> None:
    """The whole block. The first of `curves` is the method that it opens on.

    `key` prefixes the widgets' keys. `data_key` turns caching on, and must change whenever the
    cohort or the curves do. `selections` are further splits by name.
    """
    selections = selections or {}
    options = _options(cohort, list(curves), horizon, selections)
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    label = controls.selectbox(
        "Split by", list(options), key=f"{key}-by", width=320, persist_state="session"
    )
    kind, name = options[label]
    methods, apart = _ask_methods(list(curves), key)
    try:
        if kind == "selection":
            split = selections[name]()
        elif kind == "risk":
            risk = pd.Series(100 * curves[name].risk(horizon))
            split = _ask_ranges(risk, controls, f"{key}-{label}", "%")
        else:
            split = _ask_ranges(column_of(cohort, name), controls, f"{key}-{label}")
    except InputError as error:
        show_error(error)
        return

    chosen = {method: curves[method] for method in methods}
    what = (data_key, split.labels, sha256(split.codes.tobytes()).hexdigest(), tuple(methods))
    draw = _draw_once if data_key else _draw
    drawn, figure = draw(what, cohort, split, chosen, horizon, label, apart)
    show_figure(figure, f"{key}-curves", alt=f"Observed and predicted survival by {label}")
    if apart or len(split.labels) <= MOST_BANDS:
        bands = "Shading is their 95% confidence band."
    else:
        bands = f"For confidence bands, choose “{APART}”."
    st.caption(
        "Solid steps are what happened (Kaplan-Meier), with a tick where a patient was censored. "
        f"{bands} Broken lines are mean predictions. Curves end where too few remain at risk."
    )
    if kind == "risk" and set(methods) - {name}:
        st.caption(
            f"These groups come from the risks of {markdown(name)}, which favours it. To compare "
            "methods, split by a column, or by each method's risk in turn."
        )
    if kind == "selection":
        st.caption("A region chosen by eye on the map is exploratory: it may owe much to chance.")
        if undrawn := int(np.count_nonzero(split.codes < 0)):
            st.caption(f"The {counted(undrawn, 'patient')} left off the map are in neither group.")
    show_distances(drawn, key)
    if hidden := cohort.reading.leaking:
        names = ", ".join(map(markdown, hidden[:MOST_NAMED])) + ", …" * (len(hidden) > MOST_NAMED)
        st.caption(f"Not offered as a split, since it can tell the outcome: {names}.")


def show_finding(finding: tuple[str, str]) -> None:
    """An answer in bold, and then its grounds."""
    st.markdown("**{}** {}".format(*map(markdown, finding)))


def split_by_selection(key: str, name: str) -> None:
    """Have the block with this `key` open on a saved selection."""
    st.session_state[f"{key}-by"] = f"Selection: {name}"


def show_distances(drawn: DrawnGroups, key: str) -> None:
    """Which groups are tiny, and how far each one's prediction is from what happened."""
    if tiny := [group for group in drawn.subgroups.groups if group.tiny]:
        names = ", ".join(f"{markdown(g.label)} ({counted(g.patients, 'patient')})" for g in tiny)
        st.warning(
            f"Tiny {'group' if len(tiny) == 1 else 'groups'}: {names}. With under {TINY_GROUP} "
            "patients, an observed curve is mostly chance.",
            icon=":material/warning:",
        )
    if drawn.methods:
        when = markdown(duration(drawn.subgroups.horizon, drawn.axis.unit))
        st.markdown(
            "**How far the prediction is from what happened** (subgroup distance): the average "
            f"gap between the two curves up to {when}, in percentage points. Where its 95% "
            "interval starts at 0, chance alone could explain the gap."
        )
        table = distance_table_in_words(drawn)
        show_table(table, f"{key}-distances", download=distance_table(drawn))


def _options(
    cohort: Cohort,
    methods: list[str],
    horizon: float,
    selections: Collection[str],
) -> dict[str, tuple[str, str]]:
    """Each split's kind and name, by a label that no other has."""
    risk = risk_label(cohort, horizon)
    first = {risk: ("risk", methods[0])}
    first |= {f"Selection: {name}": ("selection", name) for name in selections}
    last = {f"{risk} ({name})": ("risk", name) for name in methods[1:]}
    columns = {
        f"{name} (column)" if name in first or name in last else name: ("column", name)
        for name in split_names(cohort)
    }
    return first | columns | last


def _ask_ranges(values: pd.Series, controls: DeltaGenerator, key: str, suffix: str = "") -> Split:
    divide = split_percentages if suffix else split_column
    if not splits_into_ranges(values):
        split = divide(values)
    else:
        groups = controls.selectbox(
            "Groups of equal size",
            range(2, MAX_GROUPS + 1),
            index=1,
            key=f"{key}-groups",
            disabled=bool(st.session_state.get(f"{key}-cuts", "").strip()),
            width=150,
        )
        quartiles = (number(cut, 2).replace(",", "") for cut in values.quantile([0.25, 0.75]))
        example = "such as " + ", ".join(cut + suffix for cut in quartiles)
        text = controls.text_input(
            "Or cut at", key=f"{key}-cuts", placeholder=example, max_chars=200, width=180
        )
        cuts = parse_cuts(text.replace("%", ""))
        split = divide(values, groups, cuts)
        if cuts and not values.min() < min(cuts) <= max(cuts) <= values.max():
            low, high = number(values.min(), 4), number(values.max(), 4)
            st.info(f"The values run from {low}{suffix} to {high}{suffix}: a cut lies outside.")
    return split


def _ask_methods(names: list[str], key: str) -> tuple[list[str], bool]:
    """The methods to draw, and whether each group gets a panel."""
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
        layouts = [APART] if len(methods) > MOST_TOGETHER else [TOGETHER, APART]
        layout = st.segmented_control(
            "Layout", layouts, default=layouts[0], required=True, key=f"{key}-layout-{len(layouts)}"
        )
    return [name for name in names if name in methods], layout == APART


def _draw(
    what: tuple,
    _cohort: Cohort,
    _split: Split,
    _curves: Mapping[str, Curves],
    horizon: float,
    title: str,
    apart: bool,
) -> tuple[DrawnGroups, go.Figure]:
    """`what` stands in for the three large arguments in the cache's key."""
    drawn = drawn_groups(_cohort, _split, _curves, horizon)
    if apart:
        return drawn, panel_figure(drawn)
    return drawn, subgroup_figure(drawn, title, bands=len(_split.labels) <= MOST_BANDS)


_draw_once = st.cache_resource(max_entries=32, show_spinner=False)(_draw)

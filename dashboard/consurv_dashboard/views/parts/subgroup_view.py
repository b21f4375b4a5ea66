"""Split a cohort, and see each group's observed curve against its predicted curves."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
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
from consurv.plots.groups import panel_figure, subgroup_figure
from consurv.present import subgroups as words
from consurv.present.cohort_tables import GAP_HELP, baseline_table
from consurv.present.escaping import markdown
from consurv.present.group_tests import GroupAccount, group_account
from consurv.present.subgroups import DrawnGroups
from consurv.words import counted, number
from consurv_dashboard.views.parts.map_drawing import drawn_once
from consurv_dashboard.views.parts.measures import show_wrapped
from consurv_dashboard.widgets import kept, show_error, show_figure, show_notices, show_table
from consurv_dashboard.workspace import memory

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
    data_key: str,
    selections: Mapping[str, Callable[[], Split]] | None = None,
) -> None:
    """The whole block. The first of `curves` is the method that it opens on.

    `key` prefixes the widgets' keys. `data_key`, for the caches, must change whenever the
    cohort or the curves do. `selections` are further splits by name.
    """
    selections = selections or {}
    options = _options(cohort, list(curves), horizon, selections)
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    label = controls.selectbox(
        "Split by",
        list(options),
        width=320,
        **kept(f"{key}-by", next(iter(options)), among=options),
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

    what = (data_key, split.labels, sha256(split.codes.tobytes()).hexdigest())
    drawn, figure = _draw(what, cohort, split, curves, methods, horizon, label, apart)
    show_figure(figure, f"{key}-curves", alt=f"Observed and predicted curves by {label}")
    if apart or len(split.labels) <= MOST_BANDS:
        bands = "Shading is their 95% confidence band."
    else:
        bands = f"For confidence bands, choose “{APART}”."
    st.caption(markdown(words.how_to_read(drawn, bands)))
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
    _show_comparison(partial(_compare, what, cohort, split, horizon, label), f"{key}-{label}")
    with st.expander("Who is in each group (Table 1)", **kept(f"{key}-table-one", False)) as box:
        if box.open:
            table = _table_one(what, cohort, split, name if kind == "column" else None)
            show_table(table, "table-1-by-group", rows=22)
            st.caption(GAP_HELP)
    if hidden := cohort.reading.leaking:
        names = ", ".join(map(markdown, hidden[:MOST_NAMED])) + ", …" * (len(hidden) > MOST_NAMED)
        st.caption(f"Not offered as a split, since it can tell the outcome: {names}.")


def show_finding(finding: tuple[str, str]) -> None:
    """An answer in bold, and then its grounds."""
    st.markdown("**{}** {}".format(*map(markdown, finding)))


def split_by_selection(key: str, name: str) -> None:
    """Have the block with this `key` open on a saved selection."""
    memory.remember(f"{key}-by", f"Selection: {name}")


def show_distances(drawn: DrawnGroups, key: str) -> None:
    """Which groups are tiny, and how far each one's prediction is from what happened."""
    show_notices(words.tiny_groups(drawn))
    if drawn.methods:
        show_finding(words.distance_help(drawn))
        table = words.distance_table_in_words(drawn)
        show_table(
            table, f"{key}-distances", download=words.distance_table(drawn), rows=MAX_GROUPS + 1
        )


def _show_comparison(compare: Callable[[str | None], GroupAccount], key: str) -> None:
    st.subheader("Do the groups differ?", anchor=False)
    account = compare(None)
    show_finding(account.finding())
    if first := account.comparison.reference:
        labels = [first, *[one.label for one in account.comparison.groups if one.difference]]
        choice = kept(f"{key}-reference", first, among=labels)
        reference = st.selectbox("Compare with", labels, width=320, **choice)
        account = account if reference == first else compare(reference)
    show_wrapped(account.table_in_words(), "groups-compared", account.table())
    st.caption(markdown(account.legend()))


def _options(
    cohort: Cohort,
    methods: list[str],
    horizon: float,
    selections: Collection[str],
) -> dict[str, tuple[str, str]]:
    """Each split's kind and name, by a label that no other has."""
    risk = words.risk_label(cohort, horizon)
    first = {risk: ("risk", methods[0])}
    first |= {f"Selection: {name}": ("selection", name) for name in selections}
    last = {f"{risk} ({name})": ("risk", name) for name in methods[1:]}
    columns = {
        f"{name} (column)" if name in first or name in last else name: ("column", name)
        for name in split_names(cohort)
    }
    return first | columns | last


def _ask_ranges(values: pd.Series, controls: DeltaGenerator, key: str, suffix: str = "") -> Split:
    divide = words.split_percentages if suffix else split_column
    if not splits_into_ranges(values):
        split = divide(values)
    else:
        groups = controls.selectbox(
            "Groups of equal size",
            range(2, MAX_GROUPS + 1),
            disabled=bool(memory.recall(f"{key}-cuts", "").strip()),
            width=150,
            **kept(f"{key}-groups", 3),
        )
        quartiles = (number(cut, 2).replace(",", "") for cut in values.quantile([0.25, 0.75]))
        example = "such as " + ", ".join(cut + suffix for cut in quartiles)
        text = controls.text_input(
            "Or cut at",
            placeholder=example,
            max_chars=200,
            width=180,
            **kept(f"{key}-cuts", ""),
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
                format_func=markdown,
                **kept(f"{key}-methods", names[:1], among=names),
            )
        layouts = [APART] if len(methods) > MOST_TOGETHER else [TOGETHER, APART]
        layout = st.segmented_control(
            "Layout",
            layouts,
            required=True,
            **kept(f"{key}-layout", layouts[0], among=layouts),
        )
    return [name for name in names if name in methods], layout == APART


@st.cache_resource(max_entries=32, show_spinner=False)
def _draw(
    what: tuple,
    _cohort: Cohort,
    _split: Split,
    _curves: Mapping[str, Curves],
    methods: list[str],
    horizon: float,
    title: str,
    apart: bool,
) -> tuple[DrawnGroups, go.Figure]:
    """`what` stands in for the large arguments in the cache's key."""
    drawn = words.drawn_groups(_cohort, _split, {name: _curves[name] for name in methods}, horizon)
    bands = len(_split.labels) <= MOST_BANDS
    figure = panel_figure(drawn) if apart else subgroup_figure(drawn, title, bands=bands)
    return drawn, drawn_once(figure)


@st.cache_resource(max_entries=32, show_spinner=False)
def _compare(
    what: tuple, _cohort: Cohort, _split: Split, horizon: float, by: str, reference: str | None
) -> GroupAccount:
    return group_account(_cohort, _split, horizon, by, reference)


@st.cache_resource(max_entries=8, show_spinner="Counting…")
def _table_one(what: tuple, _cohort: Cohort, _split: Split, by: str | None) -> pd.DataFrame:
    return baseline_table(_cohort, _split, by=by)

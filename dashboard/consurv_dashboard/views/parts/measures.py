"""Measures at a horizon, as Performance and Validate both show them."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from consurv.evaluation.measures import HORIZON, HORIZON_MEASURES
from consurv.evaluation.scores import HorizonScores
from consurv.methods import MAIN
from consurv.notices import Notice
from consurv.plots.calibration import calibration_figure, decision_figure, group_figure
from consurv.present import scores as score_tables
from consurv.present.escaping import markdown
from consurv.study.performance import misjudged
from consurv_dashboard.widgets import download_table, kept, show_figure, show_notices

_STACKING = """<style>
[class*="st-key-plots-"] [data-testid="stColumn"] {min-width: min(22rem, 100%)}
</style>"""


def plot_columns(name: str) -> list[DeltaGenerator]:
    """Two columns that stack in a narrow window, where their plots would be squeezed."""
    st.html(_STACKING)
    return list(st.container(key=f"plots-{name}").columns(2, gap="large"))


def show_wrapped(frame: pd.DataFrame, name: str, download: pd.DataFrame | None = None) -> None:
    """A short table of text whose cells wrap, where `show_table` would cut them off."""
    _show(_escaped(frame))
    download_table(frame if download is None else download, name)


def ask_horizon(value: float | None, unit: str | None, key: str, whose: str) -> float | None:
    return st.number_input(
        markdown(f"Horizon ({unit or f'in the time unit of the {whose}'})"),
        value=None if value is None else "min",
        step=1.0,
        format="%g",
        help="The time by which the event is predicted.",
        width=260,
        **kept(key, value),
    )


def show_measures(columns: Mapping[str, HorizonScores], name: str, when: str = HORIZON) -> None:
    table = _escaped(score_tables.measure_table(columns))
    table["Measure"] = [
        f"**{measure.plain}** ({measure.name})  \n:small[:gray[{measure.how_to_read}]]"
        for measure in (one.by(markdown(when)) for one in HORIZON_MEASURES.values())
    ]
    _show(table)
    if note := score_tables.competing_note(list(columns.values())[-1], when):
        st.caption(markdown(note))
    download_table(score_tables.measure_numbers(columns), name)


def show_plots(models: Mapping[str, HorizonScores], when: str, name: str) -> None:
    """Calibration and the decision curve. The first model has the band and the histogram."""
    first = next(iter(models.values()))
    left, right = plot_columns(name)
    with left:
        st.markdown("**Are the risks right?** (calibration curve)")
        if first.calibration:
            show_figure(calibration_figure(models, when), f"{name} calibration")
            st.caption(score_tables.CALIBRATION_HELP)
        else:
            st.info(markdown(f"There is no calibration curve: {first.ici.reason}."))
    with right:
        st.markdown("**Would they help to decide?** (decision curve)")
        if first.decision:
            show_figure(decision_figure(models, when), f"{name} decision curve")
            st.caption(score_tables.DECISION_HELP)
        else:
            st.info(markdown(f"There is no decision curve: {first.observed.reason}."))


def show_groups(groups: Mapping[str, HorizonScores], name: str, model: str = MAIN) -> None:
    """One column's groups: what stands out, the forest plot and the table."""
    if wrong := misjudged(groups):
        show_notices([Notice("misjudged group", score_tables.misjudged_text(wrong, model))])
    show_figure(group_figure(groups), name)
    table, measured = score_tables.group_table(groups), list(score_tables.GROUP_MEASURES.values())
    _show(_escaped(table.drop(columns=measured)))
    _show(_escaped(table[["Group", *measured]]))
    download_table(score_tables.measure_numbers(groups, "group"), name)
    if reasons := score_tables.group_reasons(groups):
        st.caption(markdown(reasons))


def _escaped(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.map(lambda cell: score_tables.unbroken(markdown(cell))).rename(columns=markdown)


def _show(table: pd.DataFrame) -> None:
    st.table(table, border="horizontal", hide_index=True)

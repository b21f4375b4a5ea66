"""The paper's comparison on this cohort, and running the methods that it still lacks."""

import streamlit as st

from consurv.errors import InputError
from consurv.evaluation.measures import COMPARISON_MEASURES
from consurv.methods import METHODS
from consurv.plots.performance import brier_figure, d_calibration_figure, trade_off_figure
from consurv.present.axes import time_axis
from consurv.present.escaping import markdown
from consurv.present.methods import method_table, table_note
from consurv.study.records import Study
from consurv_dashboard.views.parts.measures import plot_columns, show_wrapped
from consurv_dashboard.views.parts.progress import show_follow_up
from consurv_dashboard.widgets import kept, show_error, show_figure
from consurv_dashboard.workspace import session


def show_comparison(study: Study) -> None:
    comparison, endpoint = study.comparison, study.cohort.reading.endpoint
    show_wrapped(method_table(comparison, study.methods), "methods")
    if note := table_note(comparison, study.cohort.outcome.causes > 1):
        st.caption(note)
    with st.expander("How to read this table"):
        lines = [f"- **{m.label}.** {m.how_to_read}" for m in COMPARISON_MEASURES.values()]
        lines.append("- Brackets hold 95% intervals. Fit time is for all five folds.")
        st.markdown("\n".join(lines))
    _offer_methods(study)

    left, right = plot_columns("methods")
    with left:
        st.markdown("**Ranking against calibration**")
        show_figure(trade_off_figure(comparison), "ranking against calibration")
        st.caption(
            "The best corner is top left. The bars are 95% intervals for each method alone; the "
            "verdict compares methods on the same patients, which is far more precise."
        )
    with right:
        st.markdown("**Prediction error over time** (Brier score)")
        axis = time_axis(endpoint.unit, study.horizon, endpoint.entry is not None)
        show_figure(brier_figure(comparison, axis), "brier score over time")
        st.caption("Lower is better. A useful model stays below the line for no predictors.")
    _show_histogram(study)


def _offer_methods(study: Study) -> None:
    for name, reason in study.failures.items():
        show_error(f"{name} failed. {reason}")
    if show_follow_up("methods"):
        return
    waiting = [name for name in METHODS if name not in study.methods]
    if not waiting:
        return
    with st.container(border=True):
        chosen = st.pills(
            "Add the paper's other methods, on the same folds",
            waiting,
            selection_mode="multi",
            help="NLL is ConSurv without its contrastive term. NLL + NCE and NLL + Rank put "
            "another term in its place. The others are published neural methods.",
            **kept("methods to add", waiting, among=waiting),
        )
        if st.button("Run the chosen methods", disabled=not chosen, icon=":material/play_arrow:"):
            try:
                session.add_methods([name for name in waiting if name in chosen])
            except (InputError, OSError) as error:
                show_error(error)
            else:
                st.rerun()


@st.fragment
def _show_histogram(study: Study) -> None:
    st.markdown("**Do events fall evenly along the predicted curves?** (D-calibration)")
    names = [method.name for method in study.comparison.methods]
    name = st.pills(
        "Method",
        names,
        required=True,
        label_visibility="collapsed",
        **kept("histogram method", names[0], among=names),
    )
    method = study.comparison.method(name)
    if method.ddc.value is None:
        st.info(markdown(f"There is no histogram: {method.ddc.reason}."))
        return
    show_figure(d_calibration_figure(method), "d-calibration")
    st.caption(
        "With calibrated curves every bar holds a tenth of the patients. Tall bars on the right "
        "mean that events come sooner than predicted; on the left, later. A censored patient is "
        "spread over the bars that their event could still reach."
    )

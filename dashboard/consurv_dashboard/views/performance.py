"""Performance: the verdict against Cox, then the evidence, all from held-out predictions."""

import streamlit as st

from consurv.cohort.columns import column_of
from consurv.errors import InputError
from consurv.evaluation.scores import HorizonScores
from consurv.evaluation.splits import split_column
from consurv.methods import MAIN
from consurv.present.escaping import markdown
from consurv.present.methods import VERDICT_HELP
from consurv.present.scores import on_average
from consurv.study import performance
from consurv.study.records import Study
from consurv.words import duration
from consurv_dashboard.views.parts import measures
from consurv_dashboard.views.parts.method_comparison import show_comparison
from consurv_dashboard.widgets import kept, show_error, show_notices
from consurv_dashboard.workspace import session

type Scores = dict[str, HorizonScores]
ICONS = {"better": "thumb_up", "worse": "thumb_down", "borderline": "question_mark"}


@st.cache_resource(max_entries=32, show_spinner="Measuring…")
def scores_at(study_key: str, horizon: float, _study: Study) -> Scores:
    return performance.held_out_scores(_study, horizon)


@st.cache_resource(max_entries=64, show_spinner="Measuring…")
def group_scores(study_key: str, horizon: float, column: str, method: str, _study: Study) -> Scores:
    split = split_column(column_of(_study.cohort, column))
    return performance.scores_by_group(_study.held_out(method, horizon), horizon, split)


def show_verdict(study: Study) -> None:
    show_notices(study.notices)
    for column, verdict in zip(st.columns(2, border=True), study.comparison.verdicts, strict=True):
        if verdict.finding == "not estimable":
            column.markdown(markdown(verdict.sentence))
            continue
        column.markdown(f":material/{ICONS.get(verdict.finding, 'balance')}: **{verdict.claim}.**")
        column.caption(markdown(f"{verdict.figures}."))
    st.caption(VERDICT_HELP)


def ask_horizon(study: Study) -> tuple[Scores, str] | None:
    """The scores at the chosen horizon and that time in words; None where it is refused."""
    unit = study.cohort.reading.endpoint.unit
    horizon = measures.ask_horizon(study.horizon, unit, "performance horizon", "file")
    horizon = study.horizon if horizon is None else horizon
    try:
        return scores_at(session.study_key(), horizon, study), duration(horizon, unit)
    except InputError as error:
        show_error(error)
        return None


def show_at_horizon(study: Study) -> None:
    if not (chosen := ask_horizon(study)):
        return
    scores, when = chosen
    st.markdown(markdown(on_average(scores[MAIN], when, study.cohort.reading.endpoint.event_name)))
    measures.show_plots(scores, when, "held-out")
    st.markdown(f"**Measures at {markdown(when)}**, with 95% intervals")
    measures.show_measures(scores, "held-out measures", when)


def show_by_subgroup(study: Study) -> None:
    controls = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    columns = performance.grouping_columns(study.cohort)
    split = kept("performance split", next(iter(columns), None), among=columns)
    column = controls.selectbox("Split by", columns, width=320, **split)
    with controls:
        chosen = ask_horizon(study)
    model = kept("performance model", MAIN, among=study.scores)
    method = controls.segmented_control("Model", list(study.scores), required=True, **model)
    if not (chosen and column):
        return
    scores, when = chosen
    groups = group_scores(session.study_key(), scores[MAIN].horizon, column, method, study)
    st.markdown(markdown(f"Held-out risks by {when}, in each group of {column}."))
    measures.show_groups(groups, "measures by subgroup", method)
    st.caption(
        "Bars are 95% intervals. C is naturally lower within a group of a strong predictor, whose "
        "patients are more alike. The download has all ten measures."
    )


SECTIONS = {
    "Against other methods": show_comparison,
    "At a horizon": show_at_horizon,
    "By subgroup": show_by_subgroup,
}

st.title("Performance")
study = session.require_study()
show_verdict(study)
tabs = st.tabs(list(SECTIONS), **kept("performance section", next(iter(SECTIONS)), among=SECTIONS))
for tab, show in zip(tabs, SECTIONS.values(), strict=True):
    if tab.open:
        with tab:
            show(study)

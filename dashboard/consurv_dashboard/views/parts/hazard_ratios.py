"""Hazard ratios: the user's choice of model, its forest plot, its table and its check."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from consurv.cohort.columns import column_names, column_of
from consurv.cohort.numerals import is_text
from consurv.errors import InputError
from consurv.inference import terms
from consurv.inference.hazard_ratios import HazardRatios, hazard_ratios
from consurv.inference.terms import Adjustment
from consurv.plots.forest import forest_figure
from consurv.present import hazard_ratios as present
from consurv.present.escaping import markdown
from consurv.study.records import Study
from consurv_dashboard.views.parts.importance import MOST_OFFERED, effect, importance
from consurv_dashboard.views.parts.measures import show_wrapped
from consurv_dashboard.widgets import kept, show_error, show_figure, show_notices
from consurv_dashboard.workspace import memory

_PREDICTORS, _STEPS = "ratios.predictors", "ratios.steps"
_PER, _AGAINST = "per ", "against "
MOST_CURVES = 30


def chosen_adjustment() -> Adjustment:
    """What this visitor chose for the current study. The report prints the same model."""
    reference, per = {}, {}
    for name, chosen in memory.recall(_STEPS, {}).items():
        if chosen.startswith(_AGAINST):
            reference[name] = chosen.removeprefix(_AGAINST)
        else:
            per[name] = chosen.removeprefix(_PER)
    return Adjustment(tuple(memory.recall(_PREDICTORS, [])), reference, per)


def chosen_ratios(study: Study) -> HazardRatios | None:
    """None where the choice is refused, which is then said."""
    adjustment = chosen_adjustment()
    try:
        return _ratios(study.id, repr(adjustment), study, adjustment)
    except InputError as error:
        show_error(error)
        return None


def show_hazard_ratios(study: Study) -> None:
    controls = st.expander(
        "Choose the predictors, reference levels and steps", **kept("ratios", False)
    )
    ratios = chosen_ratios(study)
    with controls:
        _ask(study, ratios)
    if ratios is None:
        return
    show_notices(notice for notice in ratios.notices if notice not in study.notices)
    forest = st.container()  # filled last: ConSurv's curves take longer than all the rest
    st.caption(
        f"{present.HOW_TO_READ} Beside each are ConSurv's own risk, from a low value to a high "
        "one, and the predictor's importance. A curve that bends is an effect that one ratio hides."
    )
    show_wrapped(present.ratio_table(ratios), "hazard ratios", present.ratio_numbers(ratios))
    for note in present.method_notes(study.cohort, ratios):
        st.caption(markdown(note))
    st.subheader("Do the ratios hold over time?")
    st.markdown(markdown(present.proportional_text(ratios)))
    if ratios.drifts:
        with st.expander("The test of proportional hazards, by predictor", **kept("drifts", False)):
            show_wrapped(present.proportional_table(ratios), "proportional hazards")
    named = dict.fromkeys(one.predictor for one in ratios.unadjusted)
    own = [name for name in named if name in study.cohort.predictors][:MOST_CURVES]
    with forest:
        falls = importance(study.id, study)
        effects = {name: effect(study.id, name, study) for name in own}
        show_figure(forest_figure(ratios, falls, effects), "hazard ratios")


def _ask(study: Study, ratios: HazardRatios | None) -> None:
    names = column_names(study.cohort)[:MOST_OFFERED]
    default = list(dict.fromkeys(one.predictor for one in ratios.adjusted)) if ratios else []
    options = kept(_PREDICTORS, default, among=names)
    st.multiselect("Predictors of the adjusted model", names, placeholder="The default", **options)
    fields = st.container(horizontal=True)
    shown = [one.predictor for one in ratios.unadjusted] if ratios else memory.recall(_STEPS, {})
    for name in dict.fromkeys(shown):
        _ask_comparison(fields, name, column_of(study.cohort, name))
    st.caption("For another step, type a number into the field.")
    st.button("Back to the defaults", on_click=memory.forget, args=("ratios.",), type="tertiary")


def _ask_comparison(place: DeltaGenerator, name: str, column: pd.Series) -> None:
    """A number by a step, or a column of few values by level."""
    options, own = [], f"{_STEPS}.{name}"
    if not is_text(column):
        step = terms.default_step(column)
        options = [f"{_PER}{step * times:.10g}" for times in (1, 5, 10, 0.1)]
        options += [f"{_PER}{terms.DOUBLING}"] if column.min() > 0 else []
    if is_text(column) or column.nunique() <= terms.MOST_LEVELS:
        counts = terms.level_counts(column)
        first = [terms.default_reference(counts)] if len(counts) else []
        options += [f"{_AGAINST}{level}" for level in (*first, *counts.index[:MOST_OFFERED])]
    if not options:
        return

    def change() -> None:
        chosen = memory.recall(own) or options[0]
        memory.remember(_STEPS, memory.recall(_STEPS, {}) | {name: chosen})

    options = list(dict.fromkeys([*options, memory.recall(own) or options[0]]))
    state = kept(own, options[0], on_change=change)
    place.selectbox(
        markdown(name), options, accept_new_options=not is_text(column), width=170, **state
    )


@st.cache_resource(max_entries=32, show_spinner="Fitting Cox models…")
def _ratios(study_id: str, key: str, _study: Study, _adjustment: Adjustment) -> HazardRatios:
    return hazard_ratios(_study.cohort, _adjustment)

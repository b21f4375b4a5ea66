"""Which predictors matter to ConSurv on held-out patients, and how."""

from collections.abc import Callable

import streamlit as st

from consurv.explain.importance import EffectCurve, Importance, effect_curve, held_out_importance
from consurv.inference.hazard_ratios import HazardRatios
from consurv.plots.importance import effect_figure, importance_figure, over_time_figure
from consurv.present import importance as present
from consurv.present.axes import cohort_axis
from consurv.present.escaping import markdown
from consurv.study.records import Study
from consurv.words import duration
from consurv_dashboard.views.parts.measures import plot_columns
from consurv_dashboard.views.parts.reference import reference
from consurv_dashboard.widgets import download_table, kept, show_figure

MOST_BARS = 20
MOST_OFFERED = 2000


def show_importance(study: Study, ratios: Callable[[], HazardRatios | None]) -> None:
    """One predictor's effect, then how much each matters. `ratios` gives Cox's, to set beside."""
    results = importance(study.id, study)
    ranked = [result.name for result in results]
    names = list(dict.fromkeys([*ranked, *study.cohort.predictors.columns[:MOST_OFFERED]]))
    name = st.selectbox("Predictor", names, width=360, **kept("effect", names[0], among=names))
    curve, unit = effect(study.id, name, study), study.cohort.reading.endpoint.unit
    left, right = plot_columns("effect")
    with left:
        st.markdown("**How risk changes with it**")
        show_figure(
            effect_figure(curve, f"Risk by {duration(study.horizon, unit)}"), "effect curve"
        )
        st.caption(present.EFFECT_HELP)
    with right:
        st.markdown("**Whether its effect lasts**")
        cox = present.cox_ratio(curve, found) if (found := ratios()) else None
        show_figure(over_time_figure(curve, cohort_axis(study.cohort), cox), "effect over time")
        st.caption(markdown(present.over_time_help(curve)))

    st.subheader("Which predictors matter")
    text = present.importance_help(results, len(reference(study).rows), study.cohort.predictors)
    if len(results) > MOST_BARS:
        text += f" The first {MOST_BARS} are drawn; the download has all {len(results)}."
    st.caption(text)
    show_figure(importance_figure(results[:MOST_BARS]), "importance")
    download_table(present.importance_numbers(results), "importance")


@st.cache_data(max_entries=12, show_spinner="Shuffling each predictor…")
def importance(study_id: str, _study: Study) -> list[Importance]:
    return held_out_importance(_study, reference(_study))


@st.cache_data(max_entries=400, show_spinner=False)
def effect(study_id: str, name: str, _study: Study) -> EffectCurve:
    return effect_curve(_study, reference(_study), name)

"""Which predictors matter on held-out patients, and how: a part of the Performance page."""

import pandas as pd
import streamlit as st

from consurv.explain.importance import EffectCurve, Importance, effect_curve, held_out_importance
from consurv.plots.importance import effect_figure, importance_figure
from consurv.study.records import Study
from consurv.words import counted, duration
from consurv_dashboard.views.parts.reference import reference
from consurv_dashboard.widgets import download_table, show_figure

MOST_BARS = 20
MOST_OFFERED = 2000


def show_importance(study: Study) -> None:
    """Two sections, each under its own subheader."""
    results, sample = _importance(study.id, study), reference(study)
    patients, columns = study.cohort.predictors.shape
    st.subheader("Which predictors matter")
    notes = [
        "How much worse held-out patients are ranked when one predictor is shuffled among them "
        "(permutation importance), with 95% intervals. Predictors that carry the same "
        "information cover for each other, so each can look unimportant."
    ]
    if len(sample.rows) < patients:
        notes.append(f"Measured on a sample of {counted(len(sample.rows), 'patient')}.")
    if len(results) < columns:
        notes.append(
            f"Of {columns:,} predictors, the {len(results)} that follow the predicted risk most "
            "closely were shuffled."
        )
    if len(results) > MOST_BARS:
        notes.append(f"The first {MOST_BARS} are drawn; the download has all {len(results)}.")
    st.caption(" ".join(notes))
    show_figure(importance_figure(results[:MOST_BARS]), "importance")
    rows = [(one.name, one.fall.value, one.fall.low, one.fall.high) for one in results]
    table = pd.DataFrame(rows, columns=["predictor", "fall_in_c", "low", "high"])
    download_table(table, "importance")
    _show_effect(study, [result.name for result in results])


@st.fragment
def _show_effect(study: Study, ranked: list[str]) -> None:
    st.subheader("How risk changes with a predictor")
    st.caption(
        "The held-out risk if everyone had this value and kept their others (partial dependence). "
        "It shows an association that the model learnt, not the effect of a treatment."
    )
    names = list(dict.fromkeys([*ranked, *study.cohort.predictors.columns[:MOST_OFFERED]]))
    name = st.selectbox("Predictor", names, key=f"effect-{study.id}", width=360)
    when = duration(study.horizon, study.cohort.reading.endpoint.unit)
    show_figure(effect_figure(_effect(study.id, name, study), f"Risk by {when}"), "effect curve")


@st.cache_data(max_entries=12, show_spinner="Shuffling each predictor…")
def _importance(study_id: str, _study: Study) -> list[Importance]:
    return held_out_importance(_study, reference(_study))


@st.cache_data(max_entries=200, show_spinner=False)
def _effect(study_id: str, name: str, _study: Study) -> EffectCurve:
    return effect_curve(_study, reference(_study), name)

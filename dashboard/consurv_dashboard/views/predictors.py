"""Predictors: hazard ratios, what ConSurv makes of each, and whether some add to the others."""

import streamlit as st

from consurv_dashboard.views.parts.added_value import show_added_value
from consurv_dashboard.views.parts.hazard_ratios import chosen_ratios, show_hazard_ratios
from consurv_dashboard.views.parts.importance import show_importance
from consurv_dashboard.widgets import kept, show_notices
from consurv_dashboard.workspace import session

st.title("Predictors")
study = session.require_study()
show_notices(study.notices)
SECTIONS = {
    "Hazard ratios": lambda: show_hazard_ratios(study),
    "What matters": lambda: show_importance(study, lambda: chosen_ratios(study)),
    "Does it add anything?": lambda: show_added_value(study),
}
tabs = st.tabs(list(SECTIONS), **kept("predictors-section", next(iter(SECTIONS))))
for tab, show in zip(tabs, SECTIONS.values(), strict=True):
    if tab.open:
        with tab:
            show()

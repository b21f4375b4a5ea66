"""Embedding: the map of patients, and the questions that can be put to it."""

import streamlit as st

from consurv_dashboard.views.parts.map_checks import show_ablations, show_controls, show_distances
from consurv_dashboard.views.parts.map_explorer import show_explorer
from consurv_dashboard.views.parts.progress import map_ready
from consurv_dashboard.widgets import kept, show_notices
from consurv_dashboard.workspace import session

# Not tabs, which would all be drawn on every click.
SECTIONS = {
    "Map": show_explorer,
    "Is it real?": show_controls,
    "Distance and time": show_distances,
    "Ablations": show_ablations,
}

st.title("Embedding")
study = session.require_study()
section = st.segmented_control(
    "Section",
    list(SECTIONS),
    required=True,
    label_visibility="collapsed",
    **kept("embedding-section", "Map"),
)
show_notices(study.notices)
if map_ready(study):
    SECTIONS[section](study)

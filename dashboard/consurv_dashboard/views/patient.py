"""One patient's outlook: the answer first, then the detail."""

import streamlit as st

from consurv_dashboard.workspace import session

st.title("Patient")
study = session.require_study()

# This imports torch, which a visitor with no study should not wait for.
from consurv_dashboard.views.parts.patient_page import show_patient_page  # noqa: E402

show_patient_page(study)

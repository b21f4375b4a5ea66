"""The sample of the current study that explanations compare with, made once for all visitors."""

import streamlit as st

from consurv.explain.reference import Reference, reference_of
from consurv.methods import MAIN
from consurv.study.records import Study


def reference(study: Study, method: str = MAIN) -> Reference:
    return _reference(study.id, method, study)


@st.cache_resource(max_entries=6, show_spinner=False)
def _reference(study_id: str, method: str, _study: Study) -> Reference:
    return reference_of(_study, method)

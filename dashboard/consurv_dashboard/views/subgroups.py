"""Subgroups: does the model's prediction match what happened, group by group?"""

from functools import partial

import streamlit as st

from consurv.methods import METHODS
from consurv.present.escaping import markdown
from consurv.study.store.selections import load_selections
from consurv_dashboard.views.parts.subgroup_view import show_subgroups
from consurv_dashboard.widgets import show_notices
from consurv_dashboard.workspace import session

st.title("Subgroups")
study = session.require_study()
st.write(
    "Does the prediction match what happened, group by group? Each patient is predicted by a "
    "model that never saw them."
)
show_notices(study.notices)

selections, problems = load_selections(session.study_folder(), study)
show_subgroups(
    study.cohort,
    {name: study.methods[name].curves for name in METHODS if name in study.methods},
    study.horizon,
    "subgroups",
    data_key=session.study_key(),
    selections={one.name: partial(one.split, study) for one in selections},
)
for problem in problems:
    st.warning(markdown(problem))
if len(study.methods) < len(METHODS):
    st.caption("Run more methods on the Performance page to lay them over these curves.")

"""What a reader must know about a cohort's outcome before trusting any result."""

import streamlit as st

from consurv.cohort.describe import competing_caveat
from consurv.cohort.questions import listed, quoted
from consurv.cohort.records import Reading
from consurv.study.splits import outcome_made
from consurv_dashboard.text import markdown


def show_outcome_caveats(reading: Reading) -> None:
    if leaking := outcome_made(reading):
        st.warning(
            f"The predictors include {markdown(listed(map(quoted, leaking)))}, put back although "
            "it can tell the outcome. These results may look far better than they would in "
            "new patients.",
            icon=":material/warning:",
        )
    if caveat := competing_caveat(reading.outcome):
        st.info(markdown(caveat), icon=":material/info:")

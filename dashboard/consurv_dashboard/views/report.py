"""Report: choose its subgroups, and download it."""

import streamlit as st

import consurv
from consurv.documents.report.tripod import tripod_table
from consurv.evaluation.aggregates import SMALLEST_CELL
from consurv.present.escaping import markdown
from consurv.study.performance import grouping_columns, key_columns
from consurv.study.records import Study
from consurv.validation.store import load_validations
from consurv.words import counted, duration
from consurv_dashboard.views.parts.measures import show_wrapped
from consurv_dashboard.widgets import file_name, show_notices
from consurv_dashboard.workspace import session

MOST_SPLITS = 8


def offer_download(study: Study, by: list[str]) -> None:
    entry = session.current()
    st.download_button(
        "Download the report",
        lambda: consurv.report(study, by=by),
        file_name(f"{entry.name if entry else 'study'} report", ".html"),
        "text/html",
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )


st.title("Report")
study = session.require_study()
validations, problems = load_validations(session.study_folder(), study.id)
st.markdown(
    "One HTML file for co-authors and reviewers. It opens in any browser without a network, and "
    "prints to PDF."
)
show_notices([*study.notices, *problems])
by = st.multiselect(
    "Report performance in subgroups of",
    grouping_columns(study.cohort),
    default=key_columns(study.cohort),
    max_selections=MOST_SPLITS,
    help="Reviewers expect sex, age, ethnicity and site, where they were recorded.",
    key=f"report-by-{study.id}",
    width=560,
    persist_state="session",
)
offer_download(study, by)

contents, external, privacy = st.columns(3, border=True)
contents.markdown(
    "**What is in it**\n\n"
    "- Patient flow, baseline table, outcome and predictors\n"
    "- A methods section, from what really ran\n"
    "- Performance, calibration and the decision curve\n"
    "- The map and subgroups\n"
    "- Limits, and the commands to repeat it"
)
external.markdown("**External validation**")
for one in validations:
    size, when = counted(one.profile.patients, "patient"), duration(one.horizon, one.unit)
    external.markdown(markdown(f"{one.reading.file_name}: {size}, at {when}."))
if not validations:
    external.markdown("None yet. The report says so, and reviewers will ask for one.")
external.page_link("views/validate.py", label="Go to Validate", icon=":material/arrow_forward:")
privacy.markdown(
    "**What is not**\n\n"
    "No identifier and no patient's own values, even behind the plots. The map is binned, curves "
    f"are read at round times, and baseline counts under {SMALLEST_CELL} are hidden. The names of "
    "the file, its columns and their common levels do appear."
)
with st.expander(
    "What is left for you to write (TRIPOD+AI)", key="tripod", on_change="rerun"
) as box:
    if box.open:
        show_wrapped(tripod_table(bool(validations), bool(by)), "tripod-ai")

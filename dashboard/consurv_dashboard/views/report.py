"""Report: choose what it covers, and download it or its tables."""

from typing import Any

import streamlit as st

import consurv
from consurv.documents.report.contents import (
    default_equation,
    results_of,
    title_of,
    why_no_equation,
)
from consurv.documents.report.tripod import tripod_table
from consurv.errors import InputError
from consurv.evaluation.aggregates import SMALLEST_CELL
from consurv.methods import COX_MODELS
from consurv.notices import Notice
from consurv.present.escaping import markdown
from consurv.study.performance import grouping_columns, key_columns
from consurv.validation.external import Validation
from consurv_dashboard.views.parts.hazard_ratios import chosen_adjustment, chosen_ratios
from consurv_dashboard.views.parts.measures import show_wrapped
from consurv_dashboard.views.parts.progress import map_ready
from consurv_dashboard.views.parts.r_squared import ask_r_squared
from consurv_dashboard.widgets import download, kept, show_error, show_notices
from consurv_dashboard.workspace import memory, session

MOST_SPLITS = 8
MOST_OFFERED = 2000

st.title("Report")
study = session.require_study()
results, problems = results_of(study)
st.markdown(
    "One HTML file for co-authors and reviewers. It opens in any browser without a network, and "
    "prints to PDF. Its tables also come as a Word file."
)
show_notices([*study.notices, *(Notice("unreadable result", text) for text in problems)])

names = grouping_columns(study.cohort)[:MOST_OFFERED]
choices = st.container(horizontal=True)
by = choices.multiselect(
    "Report subgroups of",
    names,
    max_selections=MOST_SPLITS,
    help="Reviewers expect sex, age, ethnicity and site, where they were recorded.",
    width=480,
    **kept("report.by", key_columns(study.cohort), among=names),
)
table_one_by = choices.selectbox(
    "Split Table 1 by",
    names,
    index=None,
    placeholder="Nothing",
    width=300,
    **kept("report.table_one_by", None, among=names),
)
exact = st.checkbox(
    f"Exact counts, also below {SMALLEST_CELL}",
    help="By default small counts are hidden, those beside them are rounded, and rare levels are "
    "not named, so that no patient can be singled out.",
    **kept("report.exact", False),
)
more = st.expander("More choices", **kept("report.more", False)).container(horizontal=True)
in_use = memory.recall("patient.method")
equation = kept("report.method", in_use if in_use in COX_MODELS else default_equation(study))
method = more.selectbox("Print the equation of", COX_MODELS, width=200, **equation)
with more:
    r_squared = ask_r_squared(**kept("r_squared", None))
options: dict[str, Any] = vars(chosen_adjustment()) | {
    "by": by,
    "method": method,
    "table_one_by": table_one_by,
    "exact_counts": exact,
    "r_squared": r_squared,
}

# A refusal inside a download would show as no more than a failed one.
can_write = not chosen_adjustment().predictors or chosen_ratios(study) is not None
try:
    consurv.sample_size(study, r_squared=r_squared)
except InputError as error:
    show_error(error)
    can_write = False
has_map = map_ready(study)
name = entry.name if (entry := session.current()) else "study"
with st.container(horizontal=True):
    download(
        "Download the report",
        lambda: consurv.report(study, **options).encode(),
        f"{name} report",
        ".html",
        type="primary",
        disabled=not (can_write and has_map),
    )
    download(
        "Download the tables for Word",
        lambda: consurv.report_tables(study, **options),
        f"{name} tables",
        ".docx",
        disabled=not can_write,
    )

contents, added, privacy = st.columns(3, border=True)
contents.markdown(
    "**What is in it**\n\n"
    "- A summary, bad news included\n"
    "- Table 1, sample size and methods\n"
    "- Performance, the map and subgroups\n"
    "- Hazard ratios, as chosen on *Predictors*, and the Cox equation\n"
    "- Limits, and the commands to repeat it"
)
added.markdown("**What you have added**")
for result in results:
    added.markdown(markdown(title_of(result)))
if not any(isinstance(result, Validation) for result in results):
    added.markdown(
        "No external validation yet. The report says so, and reviewers will ask for one."
    )
added.page_link("views/validate.py", label="Go to Validate", icon=":material/arrow_forward:")
privacy.markdown(
    "**What is not in it**\n\n"
    "No identifier and no patient's own values, even behind the plots. The map is binned, and "
    "curves are read at round times. The names of the file, its columns and their "
    f"{'levels' if exact else 'common levels'} do appear."
)
with st.expander(
    "What is left for you to write (TRIPOD+AI)", **kept("report.tripod", False)
) as box:
    if box.open:
        show_wrapped(
            tripod_table(results, bool(by), not why_no_equation(study, method)), "tripod-ai"
        )

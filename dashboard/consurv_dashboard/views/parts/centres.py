"""Leaving out each centre of the study in turn, or its latest patients."""

from functools import partial

import streamlit as st

from consurv.errors import InputError
from consurv.plots.centres import centres_figure
from consurv.present.centres import centres_numbers, describe_centres
from consurv.present.escaping import markdown
from consurv.study.records import Study
from consurv.validation.centres import LeftOut, columns_to_leave_out
from consurv.validation.store import load_centres, remove_result, result_id
from consurv_dashboard.views.parts.measures import show_wrapped
from consurv_dashboard.views.parts.progress import show_follow_up
from consurv_dashboard.widgets import kept, offer_removal, show_error, show_figure, show_notices
from consurv_dashboard.workspace import session


def show_centres(study: Study) -> None:
    st.markdown(
        "With no second cohort, the study's own centres can stand in for one. The model is "
        "refitted without each centre and tried on it. For a year or a date, it is fitted to the "
        "earlier patients and tried on the latest third."
    )
    results, problems = load_centres(session.study_folder(), study.id)
    for problem in problems:
        show_error(problem)
    if not (columns := _columns(session.study_key(), study)):
        st.info("The study has no column that could name a centre, a year or a date.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = st.selectbox(
            "Column with the centre, year or date",
            columns,
            index=None,
            placeholder="Choose a column",
            width=360,
            **kept("validate.centres", results[-1].column if results else None, among=columns),
        )
        shown, job = [one for one in results if one.column == column], session.job()
        idle = column and not shown and not (job and job.active)
        if st.button("Refit and score", type="primary", disabled=not idle):
            try:
                session.add("centres", column=column)
            except (InputError, OSError) as error:
                show_error(error)
            else:
                st.rerun()
    show_follow_up("centres")
    for result in reversed(shown):
        _show(study, result)


@st.cache_resource(max_entries=8, show_spinner=False)
def _columns(study_key: str, _study: Study) -> list[str]:
    return columns_to_leave_out(_study.cohort)


def _show(study: Study, result: LeftOut) -> None:
    account, name = describe_centres(result), f"centres {result_id(result)[:6]}"
    with st.container(border=True):
        st.markdown(f"**{markdown(account.title)}**")
        st.markdown("  \n".join(map(markdown, account.finding.splitlines())))
    show_notices(account.notices)
    show_figure(centres_figure(account), name)
    st.caption(markdown(f"{account.how} {account.unscored}"))
    show_wrapped(account.table, name, centres_numbers(result))
    offer_removal(result.created, partial(remove_result, result, session.study_folder(), study.id))

"""Does it add anything? A part of the Predictors page."""

from functools import partial

import streamlit as st

from consurv.cohort.columns import column_names
from consurv.errors import InputError
from consurv.inference.added_value import AddedValue, chosen_columns
from consurv.inference.added_value_store import load_added_values, remove_added_value
from consurv.plots.added_value import added_value_figure
from consurv.present import added_value as present
from consurv.present.escaping import markdown
from consurv.present.scores import DECISION_HELP
from consurv.study.records import Study
from consurv.words import capitalised, duration
from consurv_dashboard.views.parts.measures import plot_columns, show_wrapped
from consurv_dashboard.views.parts.progress import show_follow_up
from consurv_dashboard.widgets import kept, offer_removal, show_error, show_figure, show_notices
from consurv_dashboard.workspace import session


def show_added_value(study: Study) -> None:
    """The question, then the study's answers: first the one asked for, or else the latest."""
    st.markdown("Do some columns predict better than a score, or other columns, do alone?")
    answers, problems = load_added_values(session.study_folder(), study.id)
    asked = _ask(study, [(answer.over, answer.added) for answer in answers])
    for problem in problems:
        show_error(problem)
    answers.sort(key=lambda answer: (answer.over, answer.added) == asked)
    for place, answer in enumerate(reversed(answers)):
        label = markdown(capitalised(answer.question))
        with st.expander(label, expanded=place == 0):
            _show_answer(study, answer)


def _ask(study: Study, answered: list[object]) -> object:
    """The columns now chosen, as `chosen_columns` gives them; None while they make no question."""
    names, (left, right) = column_names(study.cohort), st.columns(2)
    over = left.multiselect(
        "Reference",
        names,
        placeholder="A score, or the columns in use",
        help="A score need not be a probability. Columns that you left out of the predictors "
        "can be chosen too.",
        **kept("added value over", [], among=names),
    )
    add = right.multiselect(
        "What is added",
        names,
        placeholder="All the other predictors",
        **kept("added value add", [], among=names),
    )
    asked = None
    try:
        asked = chosen_columns(study.cohort, over, add) if over else None
    except InputError as error:
        show_error(error)
    if show_follow_up("added value"):
        return asked
    waiting = asked is not None and asked not in answered
    if st.button("Find out", type="primary", disabled=not waiting, icon=":material/play_arrow:"):
        try:
            session.add("added value", over=over, add=add)
        except (InputError, OSError) as error:
            show_error(error)
        else:
            st.rerun()
    return asked


def _show_answer(study: Study, answer: AddedValue) -> None:
    name = f"added value {answer.id[:8]}"
    st.markdown(markdown(present.answer_text(answer)))
    show_notices(notice for notice in answer.notices if notice not in study.notices)
    show_wrapped(present.added_value_table(answer), name)
    st.caption(markdown(f"{present.how_it_is_done(study)} {present.columns_text(answer)}"))
    when = duration(study.horizon, study.cohort.reading.endpoint.unit)
    for column, gain in zip(plot_columns(name), answer.gains, strict=True):
        with column:
            st.markdown(f"**Would it help to decide?** ({gain.method})")
            show_figure(added_value_figure(gain, when), f"{name} {gain.method}")
    st.caption(DECISION_HELP)
    offer_removal(name, partial(remove_added_value, answer, session.study_folder(), study.id))

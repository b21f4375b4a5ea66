"""Choosing a cohort's file. A file that cannot be read never replaces one that could."""

import contextlib
from functools import partial

import streamlit as st

from consurv.errors import InputError
from consurv.present.escaping import markdown
from consurv.questions import Question
from consurv.words import counted
from consurv_dashboard.examples import EXAMPLES, Example
from consurv_dashboard.views.parts.cohort_draft import Draft
from consurv_dashboard.widgets import Upload, show_error, show_file, upload_box
from consurv_dashboard.workspace import memory


def choose_file(prefix: str, label: str = "Your cohort", examples: bool = True) -> Draft | None:
    """An upload box and the examples. The draft comes back once its table can be read.

    `prefix` keeps two such forms apart.
    """
    arrived = f"{prefix}.arrived"

    def take_example(example: Example) -> None:
        path = example.path
        Draft(prefix, path.name, path.read_bytes(), example.choices, example.description).remember()

    left, *right = st.columns([3, 2] if examples else 1, gap="large")
    with left:
        upload_box(
            label,
            f"{prefix}-upload",
            lambda file: st.session_state.update({arrived: file}),
            help="One row a patient, with follow-up and baseline characteristics. CSV or other "
            "delimited text, Excel, Parquet, SPSS, Stata, SAS or R.",
        )
    if examples:
        right[0].markdown(":small[Or try an example]")
        buttons = right[0].container(horizontal=True)
        for example in EXAMPLES:
            key = f"{prefix}-example-{example.name}"
            buttons.button(example.name, key, on_click=take_example, args=(example,))
    with st.container():
        if arrived in st.session_state:
            _take(prefix, st.session_state[arrived])
            del st.session_state[arrived]
        draft = Draft.recall(prefix)
        return draft if draft and _open(draft) else None


def _take(prefix: str, file: Upload) -> None:
    draft, earlier = Draft(prefix, file.name, file.data), Draft.recall(prefix)
    try:
        try:
            sheets = list(draft.table.sheets)
        except Question as question:
            sheets = [answer.value for answer in question.answers]
    except InputError as error:
        stays = f"\n{earlier.file_name} is still in hand, with your choices." if earlier else ""
        show_error(f"{file.name}: {error}{stays}")
        return
    if earlier and not earlier.about:
        if earlier.choices.sheet in sheets:
            draft.change(sheet=earlier.choices.sheet)
        with contextlib.suppress(InputError):  # one of the two has no table yet
            draft.inherit(earlier)
    draft.remember()


def _open(draft: Draft) -> bool:
    name = f"**{markdown(draft.file_name)}**"
    discard = partial(memory.forget, f"{draft.prefix}.draft", per_study=False)
    try:
        table = draft.table
    except InputError as problem:
        show_file(name, draft.prefix, discard)
        if isinstance(problem, Question):
            st.info(markdown(problem.prompt), icon=":material/help:")
            _choose_sheet(draft, [answer.value for answer in problem.answers], None)
        else:
            show_error(problem)
            back = draft.undo if draft.can_undo else lambda: draft.change(sheet=None)
            st.button("Choose another sheet", f"{draft.prefix}-another-sheet", on_click=back)
        return False
    rows, columns = table.frame.shape
    size = f"{counted(rows, 'row')}, {counted(columns, 'column')}"
    show_file(f"{name} · {size}. {draft.about}", draft.prefix, discard)
    if draft.inherited:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("Your choices for the last file apply to this one.", width="content")
            afresh = partial(draft.act, draft.start_afresh)
            st.button("Start afresh", f"{draft.prefix}-afresh", on_click=afresh)
    if len(table.sheets) > 1:
        _choose_sheet(draft, list(table.sheets), draft.choices.sheet or table.sheets[0])
    return True


def _choose_sheet(draft: Draft, sheets: list[str], current: str | None) -> None:
    change = partial(draft.set_sheet, before=current)
    st.selectbox("Sheet", sheets, width=360, **draft.bound("sheet", current, change))

"""Choosing a cohort's file, and the draft that keeps it and the user's choices between pages."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from consurv.cohort.records import Choices
from consurv.cohort.table import Table, read_table
from consurv.errors import InputError
from consurv.present.escaping import markdown
from consurv.questions import Question
from consurv.words import counted
from consurv_dashboard.examples import EXAMPLES, Example
from consurv_dashboard.widgets import bound, show_error

T = TypeVar("T")


@dataclass
class Draft:
    """A file and what the user has said about it. Widgets show it; they hold nothing themselves."""

    prefix: str
    file_name: str
    data: bytes
    choices: Choices = field(default_factory=Choices)
    about: str = ""
    dated: bool = False  # the outcome is given as dates
    _kept: dict[str, tuple[object, Any]] = field(default_factory=dict)

    @property
    def table(self) -> Table:
        sheet = self.choices.sheet
        return self.kept("table", sheet, lambda: read_table(self.data, self.file_name, sheet))

    def kept(self, name: str, given: object, work: Callable[[], T]) -> T:
        """The result or refusal of `work`, which runs again only when `given` changes."""
        if name not in self._kept or self._kept[name][0] != given:
            try:
                with st.spinner("Reading the file…"):
                    self._kept[name] = given, work()
            except InputError as error:
                self._kept[name] = given, error
        result = self._kept[name][1]
        if isinstance(result, InputError):
            raise result.with_traceback(None)
        return result

    def change(self, **fields: Any) -> None:
        self.choices = replace(self.choices, **fields)

    def bound(self, name: str, value: object, on_change: Callable[[Any], None]) -> dict[str, Any]:
        """Arguments that make a widget show `value` and report a change."""
        return bound(f"{self.prefix}-{name}", value, on_change)


def choose_file(prefix: str, label: str = "Your cohort", examples: bool = True) -> Draft | None:
    """An upload box and the examples. The draft comes back once its table can be read.

    `prefix` keeps two such forms apart. A new file starts a new draft.
    """
    state, slot = st.session_state, f"{prefix}.draft"
    upload_key = f"{prefix}-upload-{state.get(f'{prefix}.uploads', 0)}"

    def take_upload() -> None:
        file = state[upload_key]
        state[slot] = Draft(prefix, file.name, file.getvalue()) if file else None

    def take_example(example: Example) -> None:
        path = example.path
        state[slot] = Draft(
            prefix, path.name, path.read_bytes(), example.choices, example.description
        )
        state[f"{prefix}.uploads"] = state.get(f"{prefix}.uploads", 0) + 1  # empties the box

    left, right = st.columns([3, 2], gap="large")
    left.file_uploader(
        label,
        key=upload_key,
        on_change=take_upload,
        help="One row a patient, with follow-up and baseline characteristics. CSV or other "
        "delimited text, Excel, Parquet, SPSS, Stata, SAS or R.",
    )
    if examples:
        right.markdown(":small[Or try an example in breast cancer]")
        buttons = right.container(horizontal=True)
        for example in EXAMPLES:
            buttons.button(
                example.name,
                key=f"{prefix}-example-{example.name}",
                on_click=take_example,
                args=(example,),
            )
    draft: Draft | None = state.get(slot)
    return draft if draft and _open(draft) else None


def _open(draft: Draft) -> bool:
    try:
        table = draft.table
    except Question as question:
        st.info(markdown(question.prompt), icon=":material/help:")
        _choose_sheet(draft, [answer.value for answer in question.answers], None)
        return False
    except InputError as error:
        show_error(f"{draft.file_name}: {error}")
        if draft.choices.sheet:
            st.button("Choose another sheet", on_click=lambda: draft.change(sheet=None))
        return False
    rows, columns = table.frame.shape
    size = f"{counted(rows, 'row')}, {counted(columns, 'column')}"
    st.caption(f"**{markdown(table.file_name)}** · {size}. {draft.about}")
    if len(table.sheets) > 1:
        _choose_sheet(draft, list(table.sheets), draft.choices.sheet or table.sheets[0])
    return True


def _choose_sheet(draft: Draft, sheets: list[str], current: str | None) -> None:
    def start_again(sheet: str) -> None:
        draft.choices, draft.dated = Choices(sheet=sheet), False

    st.selectbox("Sheet", sheets, width=360, **draft.bound("sheet", current, start_again))

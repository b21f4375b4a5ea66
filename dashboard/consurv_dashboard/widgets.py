"""Choices, uploads, downloads, figures, tables and errors as every page shows them."""

import html
import re
import secrets
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from typing import Any, cast

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from consurv.errors import InputError
from consurv.failures import describe
from consurv.notices import Notice
from consurv.plots.theme import plot_config
from consurv.present.escaping import markdown
from consurv.present.scores import unbroken
from consurv.present.spreadsheets import spreadsheet_bytes
from consurv_dashboard.workspace import memory, session
from consurv_dashboard.workspace.library import Entry

ROWS_SHOWN = 5_000
MOST_TEXT_CELLS = 3_000
ROW_PIXELS = 35
# Each is a stop for the Tab key, and together they cover a legend. Dragging still zooms.
_NEEDLESS_TOOLS = ["select", "lasso", "zoom", "pan", "zoomin", "zoomout", "autoscale"]

# A table's own download button writes formulas as they are, so `show_table` has another.
STYLE = """<style>
[data-testid="stElementToolbarButton"]:has([aria-label="Download as CSV"]) {display: none}
[data-testid="stMainBlockContainer"] {max-width: 78rem; padding: 3.5rem 3rem 4rem}
@media (max-width: 68rem) {[data-testid="stMainBlockContainer"] {padding-inline: 1.5rem}}
[data-testid="stCaptionContainer"] {opacity: 0.75}
[data-testid="stMetricLabel"] * {white-space: normal !important}
[data-testid="stHeaderActionElements"] a {display: none}
a:focus-visible {outline: 2px solid #0b6aa2 !important; outline-offset: -2px}
.text-table {overflow: auto; border: 1px solid #d9e0e7; border-radius: 0.4rem; font-size: 0.875rem}
.text-table table {width: 100%; border-collapse: collapse}
.text-table :is(th, td) {padding: 0.37rem 0.55rem; text-align: left; vertical-align: top}
.text-table td {border-top: 1px solid #e8edf2; white-space: pre-wrap}
.text-table th {position: sticky; top: 0; background: #f3f6f9; font-weight: 600}
</style>"""
# Streamlit checks a download by fetching it and never reads the body. Each large one then holds
# one of the browser's six connections for good, so have it ask for the headers alone.
SCRIPT = """<script>
if (!window.plainFetch) {
    window.plainFetch = window.fetch.bind(window);
    window.fetch = (url, options) =>
        plainFetch(url, options ?? (String(url).includes("/media/") ? {method: "HEAD"} : {}));
}
</script>"""


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    data: bytes = field(repr=False)


def bound(key: str, value: object, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that make a widget show `value` and report a change. It holds nothing itself."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def kept(
    name: str,
    default: Any,
    *,
    among: Container[Any] | None = None,
    on_change: Callable[[], object] | None = None,
    per_study: bool = True,
) -> dict[str, Any]:
    """Arguments that keep a widget's choice in `memory`: `st.radio(label, options, **kept(...))`.

    A choice that is no longer `among` the options gives way to the default, or leaves its list.
    """
    value = memory.recall(name, default, per_study=per_study)
    if among is not None and isinstance(value, list):
        value = [one for one in value if one in among]
    elif among is not None and value is not None and value not in among:
        value = default

    def change(chosen: Any) -> None:
        memory.remember(name, chosen, per_study=per_study)
        if on_change:
            on_change()

    return bound(f"{name}--{memory.scope(per_study)}", value, change)


def upload_box(label: str, key: str, take: Callable[[Upload], object], **options: Any) -> None:
    """A box that hands each file to `take` and is then empty again."""
    turn = st.session_state.get(f"{key}.turn", 0)

    def hand_over() -> None:
        if file := st.session_state[f"{key}-{turn}"]:
            st.session_state[f"{key}.turn"] = turn + 1
            take(Upload(file.name, file.getvalue()))
            if context := get_script_run_ctx():  # or its copy would last as long as the tab
                held = cast(MemoryUploadedFileManager, context.uploaded_file_mgr)
                held.remove_file(context.session_id, file.file_id)

    st.file_uploader(label, key=f"{key}-{turn}", on_change=hand_over, **options)


def kept_upload(label: str, name: str, *, per_study: bool = True, **options: Any) -> Upload | None:
    """An upload box whose last file stays in `memory` until it is replaced or discarded."""

    def keep(file: Upload | None) -> None:
        memory.remember(name, file, per_study=per_study)

    upload_box(label, name, keep, **options)
    if file := memory.recall(name, per_study=per_study):
        show_file(f"**{markdown(file.name)}**", name, lambda: keep(None))
    return file


def show_file(caption: str, key: str, discard: Callable[[], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(caption, width="content")
        st.button(
            "Discard",
            key=f"{key}-discard",
            on_click=discard,
            type="tertiary",
            icon=":material/close:",
        )


def offer_removal(key: str, remove: Callable[[], None]) -> None:
    """Of a stored result, to whoever manages the study. `key` tells it from the others."""

    def guarded() -> None:
        try:
            remove()
        except OSError as error:
            show_error(error)

    if (entry := session.current()) and session.visitor().manages(entry):
        # Each result has a box of its own, so a second click finds no button under it.
        with st.popover("Remove", icon=":material/delete:", key=f"removing-{key}"):
            label = "Remove it from the study and its report"
            st.button(label, key=f"remove-{key}", on_click=guarded)


def download(
    label: str,
    make: Callable[[], bytes | str],
    name: str,
    suffix: str,
    *,
    entry: Entry | None = None,
    **options: Any,
) -> None:
    """A button that saves what `make` returns at the click, as `name` + `suffix`, such as ".csv".

    It works only while the visitor may see `entry`, by default the study that the page shows.
    `make` runs outside the page, so it cannot use Streamlit. `options` go to the button.
    """
    allowed = session.permit(entry)

    def data() -> bytes | str:
        if not allowed():
            raise InputError("This study is no longer open to you.")
        return make()

    # Streamlit would take two large files of one type, name and length for the same file.
    kind = f"application/octet-stream; version={secrets.token_hex(16)}"
    usual = {"key": f"download-{name}{suffix}", "on_click": "ignore", "icon": ":material/download:"}
    options = usual | options
    st.download_button(label, data, file_name(name, suffix), kind, **options)


def file_name(name: str, suffix: str = "") -> str:
    """`name` as the name of a download, with nothing that a path or a header would act on."""
    return (re.sub(r"[^\w]+", "-", name).strip("-")[:80] or "consurv") + suffix


def show_figure(figure: go.Figure, name: str, **options: Any) -> Any:
    """Draw `figure`; its camera button saves `name`.png at print quality.

    `options` go to `st.plotly_chart` (`on_select`, `selection_mode`, `key`, `alt`), whose result is
    returned. The key is `name` unless one is given.
    """
    session.check_permit()
    config = plot_config(file_name(name)) | options.pop("config", {})
    config["modeBarButtonsToRemove"] = _NEEDLESS_TOOLS
    options.setdefault("key", f"figure-{name}")
    return st.plotly_chart(figure, theme=None, config=config, **options)


def show_table(
    frame: pd.DataFrame, name: str, *, download: pd.DataFrame | None = None, rows: int = 10
) -> None:
    """Show `frame`, whose cells and headers need no escaping, with a button that saves `name`.csv.

    `download` is saved in its place if given, such as the same table unrounded. Past `rows` it
    scrolls.
    """
    height = int(ROW_PIXELS * (rows + 1.6)) if len(frame) > rows else None  # half a row shows
    if frame.size <= MOST_TEXT_CELLS and frame.select_dtypes("float").empty:
        st.html(_text_table(frame, name, height))
    else:  # a grid sorts numbers, and draws only the rows in view
        shown = frame.head(ROWS_SHOWN)
        st.dataframe(shown, hide_index=True, placeholder="–", height=height or "content")
    if len(frame) > ROWS_SHOWN:
        st.caption(f"The first {ROWS_SHOWN:,} of {len(frame):,} rows. The download has them all.")
    download_table(frame if download is None else download, name)


def _text_table(frame: pd.DataFrame, name: str, height: int | None) -> str:
    """Its cells wrap, where a grid would cut them off."""

    def row(cells: Iterable[Any], tag: str) -> str:
        texts = ("–" if pd.isna(cell) else html.escape(str(cell)) for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{unbroken(text)}</{tag}>" for text in texts) + "</tr>"

    body = "".join(row(cells, "td") for cells in frame.itertuples(index=False))
    limit = f'style="max-height: {height}px"' if height else ""
    return (
        f'<div class="text-table" role="region" aria-label="{html.escape(name)}" {limit}>'
        f"<table><thead>{row(frame.columns, 'th')}</thead><tbody>{body}</tbody></table></div>"
    )


def download_table(
    frame: pd.DataFrame | Callable[[], pd.DataFrame], name: str, label: str = "Download as CSV"
) -> None:
    make = frame if callable(frame) else lambda: frame
    download(label, lambda: spreadsheet_bytes(make()), name, ".csv", type="tertiary")


def show_error(error: BaseException | str) -> None:
    """Show an InputError's message, or any other error's cause, as text."""
    message = error if isinstance(error, str) else getattr(error, "prompt", describe(error))
    st.error("  \n".join(map(markdown, message.splitlines())), icon=":material/error:")


def show_notices(notices: Iterable[Notice]) -> None:
    for notice in dict.fromkeys(notices):
        if notice.serious:
            st.warning(markdown(notice.text), icon=":material/warning:")
        else:
            st.info(markdown(notice.text), icon=":material/info:")

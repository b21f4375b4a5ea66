"""Figures, tables and errors as every page shows them."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from consurv.failures import describe
from consurv.notices import Notice
from consurv.plots.theme import plot_config
from consurv.present.escaping import markdown
from consurv.present.spreadsheets import csv_bytes

ROWS_SHOWN = 5_000
ROW_PIXELS = 35

# A table's own download button writes formulas as they are, so `show_table` has another.
STYLE = """<style>
[data-testid="stElementToolbarButton"]:has([aria-label="Download as CSV"]) {display: none}
[data-testid="stMainBlockContainer"] {max-width: 78rem; padding: 3.5rem 3rem 4rem}
</style>"""


def file_name(name: str, suffix: str = "") -> str:
    """`name` as the name of a download, with nothing that a path or a header would act on."""
    return (re.sub(r"[^\w]+", "-", name).strip("-")[:80] or "consurv") + suffix


def show_figure(figure: go.Figure, name: str, **options: Any) -> Any:
    """Draw `figure`; its camera button saves `name`.png at print quality.

    `options` go to `st.plotly_chart` (`on_select`, `selection_mode`, `key`, `alt`), whose result is
    returned. The key is `name` unless one is given.
    """
    config = plot_config(file_name(name)) | options.pop("config", {})
    if "on_select" not in options:
        config.setdefault("modeBarButtonsToRemove", ["select2d", "lasso2d"])
    options.setdefault("key", f"figure-{name}")
    return st.plotly_chart(figure, theme=None, config=config, **options)


def show_table(
    frame: pd.DataFrame,
    name: str,
    *,
    download: pd.DataFrame | None = None,
    rows: int = 10,
    **options: Any,
) -> Any:
    """Show `frame`, whose cells and headers need no escaping, with a button that saves `name`.csv.

    `download` is saved in its place if given, such as the same table unrounded. Past `rows` it
    scrolls. `options` go to `st.dataframe`, whose result is returned.
    """
    # Half a row shows that there are more.
    height = "content" if len(frame) <= rows else int(ROW_PIXELS * (rows + 1.6))
    options = {"hide_index": True, "placeholder": "–", "height": height, **options}
    shown = st.dataframe(frame.head(ROWS_SHOWN), **options)
    if len(frame) > ROWS_SHOWN:
        st.caption(f"The first {ROWS_SHOWN:,} of {len(frame):,} rows. The download has them all.")
    download_table(frame if download is None else download, name)
    return shown


def download_table(
    frame: pd.DataFrame | Callable[[], pd.DataFrame], name: str, label: str = "Download as CSV"
) -> None:
    st.download_button(
        label,
        lambda: csv_bytes(frame() if callable(frame) else frame),
        file_name(name, ".csv"),
        "text/csv",
        key=f"download-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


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

"""The model in use as files to hand on: the offline calculator, and the model file."""

from collections.abc import Callable

import streamlit as st

import consurv
from consurv.documents.calculator.page import check_calculator
from consurv.errors import InputError
from consurv.present.risk import wording_of
from consurv.study.model import Model
from consurv.study.store.model_file import model_bytes
from consurv_dashboard.views.parts import fresh_download
from consurv_dashboard.widgets import download, kept, show_error, show_notices


def show_calculator(model: Model) -> Callable[[], bytes] | None:
    """Returns what makes the calculator."""
    st.markdown(
        "The calculator is one HTML file to e-mail or attach to a paper. It has this page's form, "
        "answer, curve and what-if, and works offline, on a phone too. It holds no patient rows, "
        "though that is no proof of anonymity."
    )
    try:
        check_calculator(model)
    except InputError as error:
        show_error(error)
        return None
    usual = wording_of(model.reading).say("title")
    title = st.text_input("Title", placeholder=usual, **kept("calculator.title", ""))
    about = st.text_area(
        "Who the patients were, in your words",
        placeholder="Such as the hospitals, the years, who was included, and your paper",
        **kept("calculator.about", ""),
    )
    show_notices(model.export_notices)
    with st.container(horizontal=True):
        look = {"type": "primary", "icon": ":material/calculate:"}
        fresh_download.button("Download the calculator", "calculator.html", **look)
        download("Download the model file", lambda: model_bytes(model), model.method, ".consurv")
    st.caption("With the model file, another site can predict, validate and recalibrate.")
    return lambda: consurv.calculator(model, title=title, about=about).encode()

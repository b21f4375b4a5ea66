"""The sections of the Patient page, from the answer down."""

import base64
from collections.abc import Sequence

import streamlit as st

from consurv.patient.prognosis import Prognosis, WhatIf, what_if
from consurv.plots import icons
from consurv.plots import prognosis as figures
from consurv.present import patient as words
from consurv.present.escaping import markdown
from consurv.present.risk import SENTENCES
from consurv_dashboard.views.parts.patient_form import choose_columns, reset_button, value_fields
from consurv_dashboard.views.parts.progress import map_ready
from consurv_dashboard.widgets import download_table, show_figure, show_table
from consurv_dashboard.workspace import memory

MOST_VALUES_SHOWN = 60
MOST_ALWAYS_CHANGEABLE = 12
FIRST_CHANGEABLE = 6
MOST_OFFERED_FIRST = 100


def show_answer(case: Prognosis) -> None:
    with st.container(border=True, key="answer"):
        st.subheader(markdown(words.headline(case)), anchor=False)
        _show_flags(case.flags)
        if unknown := words.unknown_sentence(case):
            st.info(markdown(unknown), icon=":material/help:")
        picture, text = st.columns([5, 6], gap="medium")
        array = _image(icons.icon_array(words.counts(case, case.time)), "100 patients")
        picture.markdown(array, width="stretch")
        picture.markdown(
            "  \n".join(
                f"{_image(icons.icon(kind), icons.LOOKS[kind] + ':')} {markdown(label)}"
                for kind, label in words.icon_labels(case).items()
            )
        )
        text.markdown(markdown(words.risk_sentence(case)))
        text.markdown(f"**Did such predictions come true?** {markdown(words.check_sentence(case))}")
        if spread := words.spread_sentence(case):
            text.markdown(f"**How steady is it?** {markdown(spread)}")


def show_values(case: Prognosis) -> None:
    values = words.patient_values(case, MOST_VALUES_SHOWN).items()
    with st.expander("This patient's values and recorded outcome"):
        st.markdown(" · ".join(f"{markdown(name)}: **{markdown(text)}**" for name, text in values))
        st.markdown(markdown(words.recorded_sentence(case)))


def show_curve(case: Prognosis, scale: figures.Scale, times: Sequence[float]) -> None:
    curve, table = st.columns([5, 6], gap="medium")
    with curve:
        show_figure(figures.curve_figure(case, scale), "patient curve")
    with table:
        if times:
            show_table(words.times_table(case, times), "patient times")
            st.caption(markdown(words.times_caption(case)))
        st.markdown(markdown(words.median_sentence(case)))


def show_reasons(case: Prognosis) -> None:
    st.subheader("Why this risk")
    st.caption(markdown(words.reasons_caption(case)))
    show_figure(figures.waterfall_figure(case), "patient reasons")
    table = case.effects.rename_axis("predictor").rename("effect").reset_index()
    download_table(table, "patient reasons", "Download every contribution")


@st.fragment
def show_what_if(case: Prognosis, scale: figures.Scale, key: str) -> WhatIf | None:
    """`key` tells this patient from any other, so that changes never carry over."""
    st.subheader("What if")
    st.markdown(SENTENCES["association"])
    form, curves = st.columns(2, gap="medium")
    with form:
        names = list(case.patient.values.columns)
        if len(names) > MOST_ALWAYS_CHANGEABLE:
            # The first ranking stays, so that choosing another time keeps the fields as they are.
            ranked = memory.recall(f"{key}.order") or list(case.effects.index[:MOST_OFFERED_FIRST])
            memory.remember(f"{key}.order", ranked)
            label, first = "Values to change", ranked[:FIRST_CHANGEABLE]
            names = choose_columns(case.study, label, ranked, first, f"{key}.columns")
        other = what_if(case, value_fields(case.study, names, case.patient, key))
        reset_button("Undo the changes", f"{key}:")
    with curves:
        with st.container(key="what-if"):
            if other:
                st.markdown(f"**{markdown(words.what_if_sentence(case, other))}**")
                _show_flags(other.flags)
            else:
                st.caption(SENTENCES["no_change"])
        show_figure(figures.what_if_figure(case, other, scale), "what if")
    return other


def show_similar(case: Prognosis) -> None:
    st.subheader("Similar patients")
    if not (map_ready(case.study) and (near := case.neighbours)):
        return
    st.markdown(markdown(words.neighbours_sentence(case, near)))
    curve, place = st.columns([6, 5], gap="medium")
    with curve:
        show_figure(figures.neighbours_figure(case, near), "similar patients")
    with place:
        show_figure(figures.place_figure(case, near), "patient on the map")
    listing = st.expander("Who they are, the nearest first", key="similar", on_change="rerun")
    if listing.open:
        with listing:
            show_table(words.similar_table(case, near), "similar patients")


def _show_flags(flags: str) -> None:
    if flags:
        each = [markdown(flag) for flag in flags.split("; ")]
        text = f" {each[0]}." if len(each) == 1 else "".join(f"\n- {flag}" for flag in each)
        st.warning(f"**Read with care:**{text}", icon=":material/warning:")


def _image(svg: str, alt: str) -> str:
    return f"![{alt}](data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()})"

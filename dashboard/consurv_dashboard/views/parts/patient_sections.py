"""The sections of the Patient page, from the answer down."""

import base64
from collections.abc import Sequence

import streamlit as st

from consurv.patient import records as facts
from consurv.patient.batch import time_caveat
from consurv.patient.prognosis import Prognosis
from consurv.plots import icons
from consurv.plots import prognosis as figures
from consurv.present import patient as words
from consurv.present.escaping import markdown
from consurv_dashboard.views.parts.patient_form import choose_columns, value_fields
from consurv_dashboard.widgets import download_table, show_figure, show_table

MOST_ALWAYS_CHANGEABLE = 12
FIRST_CHANGEABLE = 6
MOST_OFFERED_FIRST = 100


def show_answer(case: Prognosis) -> None:
    with st.container(border=True, key="answer"):
        st.subheader(markdown(words.headline(case)), anchor=False)
        _show_flags([*case.flags, time_caveat(case.study, case.time)])
        if unknown := words.unknown_sentence(case.patient):
            st.info(markdown(unknown), icon=":material/help:")
        picture, text = st.columns([5, 6], gap="medium")
        labels = words.icon_labels(case)
        array = _image(icons.icon_array(words.free_of_100(case.risk)), "100 patients")
        picture.markdown(array, width="stretch")
        picture.markdown(
            "  \n".join(
                f"{_image(icons.icon(filled), shape)} {markdown(label)}"
                for filled, shape, label in zip(
                    (True, False), ("Filled:", "Hollow:"), labels, strict=True
                )
            )
        )
        text.markdown(markdown(words.risk_sentence(case)))
        text.markdown(f"**Did such predictions come true?** {markdown(words.check_sentence(case))}")
        text.markdown(f"**How steady is it?** {markdown(words.spread_sentence(case))}")
        if competing := words.competing_sentence(case):
            st.warning(markdown(competing), icon=":material/call_split:")


def show_curve(case: Prognosis, scale: figures.Scale, times: Sequence[float]) -> None:
    curve, table = st.columns([6, 5], gap="medium")
    with curve:
        show_figure(figures.curve_figure(case, scale), "patient curve")
    with table:
        if times:
            show_table(words.times_table(case, times), "patient times")
        if case.study.cohort.reading.endpoint.other_events:
            st.caption(f"Every figure here holds only {words.NO_OTHER}.")
        st.markdown(markdown(words.median_sentence(case)))


def show_reasons(case: Prognosis) -> None:
    st.subheader("Why this risk")
    st.caption(
        "How many percentage points each value adds to the cohort's average risk, or takes from "
        "it (Shapley values). They explain the model's prediction, not the disease."
    )
    show_figure(figures.waterfall_figure(case), "patient reasons")
    table = case.effects.rename_axis("predictor").rename("effect").reset_index()
    download_table(table, "patient reasons", "Download every contribution")


@st.fragment
def show_what_if(case: Prognosis, scale: figures.Scale, key: str) -> None:
    """`key` tells this patient from any other, so that changes never carry over."""
    study, patient = case.study, case.patient
    st.subheader("What if")
    st.markdown(
        f"{words.ASSOCIATION}: the second curve is that of patients who happened to have the "
        "changed values, and who may differ in ways that the file does not record."
    )
    form, curves = st.columns(2, gap="medium")
    with form:
        names = list(patient.values.columns)
        if len(names) > MOST_ALWAYS_CHANGEABLE:
            # The first ranking stays, so that choosing another time keeps the fields as they are.
            ranked = list(case.effects.index[:MOST_OFFERED_FIRST])
            ranked = st.session_state.setdefault(f"what-if-order:{key}", ranked)
            label, first = "Values to change", ranked[:FIRST_CHANGEABLE]
            names = choose_columns(study, label, ranked, first, f"what-if-columns:{key}")
        values = value_fields(study, names, patient, f"what-if:{key}")
    changes = {name: value for name, value in values.items() if value != patient.value(name)}
    with curves:
        curve, result = None, st.container(key="what-if")
        if changes:
            other = facts.changed(patient, changes)
            curve = facts.risk_curve(study, other, [case.time])
            sentence = words.what_if_sentence(case, changes, float(curve.risk(case.time)))
            with result:
                st.markdown(f"**{markdown(sentence)}**")
                _show_flags(facts.flags(study, case.population.ordinary, other))
        else:
            result.caption("Change a value to see both curves.")
        show_figure(figures.what_if_figure(case, curve, scale), "what if")


def show_similar(case: Prognosis) -> None:
    st.subheader("Similar patients")
    st.markdown(markdown(words.neighbours_sentence(case)))
    curve, place = st.columns([6, 5], gap="medium")
    with curve:
        show_figure(figures.neighbours_figure(case), "similar patients")
    with place:
        show_figure(figures.place_figure(case), "patient on the map")
    listing = st.expander("Who they are, the nearest first", key="similar", on_change="rerun")
    if listing.open:
        with listing:
            show_table(words.similar_table(case), "similar patients")


def _show_flags(flags: Sequence[str | None]) -> None:
    if found := "; ".join(filter(None, flags)):
        st.warning(f"**Read with care:** {markdown(found)}.", icon=":material/warning:")


def _image(svg: str, alt: str) -> str:
    return f"![{alt}](data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()})"

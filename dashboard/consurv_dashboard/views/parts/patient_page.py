"""The Patient page's controls, and the order of its sections."""

import hashlib
from collections.abc import Callable

import streamlit as st

from consurv.documents.printout.summary import printout
from consurv.errors import InputError
from consurv.methods import COX_MODELS, MAIN
from consurv.patient.prognosis import Population, Prognosis, population_of, prognosis_of
from consurv.patient.records import Patient, find_patient
from consurv.plots.prognosis import scales
from consurv.present import patient as words
from consurv.present.times import Times
from consurv.study.records import Study
from consurv_dashboard.views.parts import (
    chosen_patient,
    fresh_download,
    patient_form,
    patient_sections,
)
from consurv_dashboard.views.parts.patient_calculator import show_calculator
from consurv_dashboard.views.parts.patient_file import show_patient_file
from consurv_dashboard.views.parts.reference import reference
from consurv_dashboard.widgets import kept, show_error, show_notices
from consurv_dashboard.workspace import memory, session

SOURCES = IN_COHORT, NEW, FILE, CALCULATOR = (
    "From the cohort",
    "New patient",
    "File of patients",
    "Calculator",
)
_METHOD, _CASE = "patient.method", "patient.case"
# Streamlit stacks columns by the window's width, which overlooks the sidebar on a tablet.
STYLE = """<style>
[data-testid="stColumn"] {min-width: min(22rem, 100%)}
.st-key-answer img[alt="100 patients"] {width: 28rem; max-width: 100%}
.st-key-answer img[alt$=":"] {height: 1.3rem; margin-right: 0.3rem}
.st-key-answer h3 {font-size: 1.55rem; line-height: 1.3}
</style>"""


@st.cache_resource(max_entries=6, show_spinner=False)
def population(study_id: str, method: str, _study: Study) -> Population:
    return population_of(_study, reference(_study, method))


def show_patient_page(study: Study) -> None:
    st.html(STYLE)
    show_notices(study.notices)
    methods = [name for name in (MAIN, *COX_MODELS) if name in study.methods]
    method = memory.recall(_METHOD, MAIN)
    end = population(study.id, method, study).end
    times = Times(study.cohort.reading.endpoint, study.horizon, end)

    controls = st.container(horizontal=True, vertical_alignment="bottom")
    offer, body = st.container(), st.container()
    with controls:
        source = st.segmented_control(
            "Who", SOURCES, required=True, **kept(chosen_patient.WHO, IN_COHORT)
        )
        patient = pick_patient(study) if source == IN_COHORT else None
        at = patient_form.time_field(times) if source in (IN_COHORT, NEW) else ""
        st.selectbox("Model", methods, width=135, **kept(_METHOD, MAIN, among=methods))
    with offer:
        offer_cox(study, method)
    make = None
    with body:
        if source == NEW:
            patient = patient_form.new_patient_form(study)
        if source == FILE:
            show_patient_file(study, method, times)
        elif source == CALCULATOR:
            make = show_calculator(study.model(method))
        elif patient is None:
            wanted = "at least one value" if source == NEW else "an identifier from the cohort"
            st.info(f"Enter {wanted} to see the prediction.")
        else:
            make = show_patient(study, method, patient, times, at)
    fresh_download.hand_over(make)


def offer_cox(study: Study, method: str) -> None:
    if method == MAIN and (better := study.comparison.better_cox):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(words.cox_sentence(study), icon=":material/balance:")
            st.button(f"Use {better}", on_click=memory.remember, args=(_METHOD, better))


def pick_patient(study: Study) -> Patient | None:
    ids, row, key = study.cohort.ids, chosen_patient.chosen() or 0, f"patient:{study.id}"
    label = "Patient" if study.cohort.reading.choices.id else "Patient (row of the file)"
    if key not in st.session_state:
        st.session_state[key] = str(ids[row])
    if len(ids) <= patient_form.MOST_LISTED:
        typed = st.selectbox(label, ids, key=key, width=175)
    else:
        typed = st.text_input(label, key=key, width=175).strip()
    try:
        patient = find_patient(study, typed)
    except InputError:
        return None
    chosen_patient.choose(patient.row)
    return patient


def show_patient(
    study: Study, method: str, patient: Patient, times: Times, at: str
) -> Callable[[], bytes] | None:
    """Returns what makes the printout of all that it showed."""
    answer, over_time = st.container(), st.container()
    with over_time:
        st.subheader("Over time")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            labels = scales(study.cohort.reading.endpoint)
            scale = st.segmented_control(
                "Curve",
                list(labels),
                format_func=labels.__getitem__,
                required=True,
                **kept("patient.scale", "Survival"),
            )
            with st.popover("Times in the table"):
                tabled = patient_form.times_field(times, "Times", [*times.offered], "patient.times")
    try:
        table_times = sorted({times.read(label) for label in tabled})
        case, key = prognosis(study, method, patient, times.read(at), table_times)
    except InputError as error:
        with answer:
            show_error(f"{error}\n{times.hint}")
        return None

    with answer:
        patient_sections.show_answer(case)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"{words.source_sentence(case)} For research use only.")
            fresh_download.button(
                "Printable summary", "patient-summary.html", icon=":material/print:"
            )
        if patient.row is not None:
            patient_sections.show_values(case)
    with over_time:
        patient_sections.show_curve(case, scale, table_times)
    patient_sections.show_reasons(case)
    other = patient_sections.show_what_if(case, scale, f"{patient_form.WHAT_IF}:{key}")
    patient_sections.show_similar(case)
    return lambda: printout(case, table_times, scale, other)


def prognosis(
    study: Study, method: str, patient: Patient, time: float, times: list[float]
) -> tuple[Prognosis, str]:
    """And a key for this patient. The last one is kept in this tab, which no visitor shares."""
    whose = repr((patient.row, patient.values.to_numpy(object).tolist()))
    key = hashlib.sha256(whose.encode()).hexdigest()[:16]
    asked = (session.study_key(), method, key, time, times)
    if st.session_state.get(_CASE, (None,))[0] != asked:
        everyone = population(study.id, method, study)
        st.session_state[_CASE] = asked, prognosis_of(study, everyone, patient, time, times)
    return st.session_state[_CASE][1], key

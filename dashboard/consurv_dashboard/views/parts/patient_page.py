"""The Patient page's controls, and the order of its sections."""

import hashlib

import streamlit as st

from consurv.documents.printout.summary import printout
from consurv.errors import InputError
from consurv.patient.batch import time_caveat
from consurv.patient.prognosis import Population, Prognosis, population_of, prognosis_of
from consurv.patient.records import Patient, find_patient
from consurv.plots.prognosis import Scale
from consurv.present import patient as words
from consurv.present.escaping import markdown
from consurv.study.records import Study
from consurv_dashboard.views.parts import chosen_patient, patient_sections
from consurv_dashboard.views.parts.patient_file import show_patient_file
from consurv_dashboard.views.parts.patient_form import MOST_LISTED, Times, new_patient_form
from consurv_dashboard.views.parts.reference import reference
from consurv_dashboard.widgets import show_error

IN_COHORT, NEW, FILE = "From the cohort", "New patient", "File of patients"
SCALES: tuple[Scale, ...] = ("Survival", "Risk", "Hazard")
MOST_VALUES_SHOWN = 60
MOST_TIMES = 12
# Streamlit stacks columns by the window's width, which overlooks the sidebar on a tablet.
STYLE = """<style>
[data-testid="stColumn"] {min-width: min(22rem, 100%)}
.st-key-answer img[alt="100 patients"] {width: 28rem; max-width: 100%}
.st-key-answer img[alt$=":"] {height: 1.3rem; margin-right: 0.3rem}
.st-key-answer h3 {font-size: 1.55rem; line-height: 1.3}
</style>"""


@st.cache_resource(max_entries=6, show_spinner=False)
def population(study_id: str, _study: Study) -> Population:
    return population_of(_study, reference(_study))


def pick_patient(study: Study) -> Patient | None:
    ids, key, row = study.cohort.ids, f"patient:{study.id}", chosen_patient.chosen() or 0
    label = "Patient" if study.cohort.reading.choices.id else "Patient (row of the file)"
    if key not in st.session_state:
        st.session_state[key] = str(ids[row])
    if len(ids) <= MOST_LISTED:
        typed = st.selectbox(label, ids, key=key, width=220)
    else:
        typed = st.text_input(label, key=key, width=220).strip()
    try:
        patient = find_patient(study, typed)
    except InputError:
        return None
    chosen_patient.choose(patient.row)
    return patient


def show_values(case: Prognosis) -> None:
    names = case.patient.values.columns
    if len(names) > MOST_VALUES_SHOWN:
        names = case.effects.index[:MOST_VALUES_SHOWN]
    with st.expander("This patient's values and recorded outcome"):
        values = [(name, words.value_text(case.patient.value(name))) for name in names]
        st.markdown(" · ".join(f"{markdown(name)}: **{markdown(text)}**" for name, text in values))
        st.markdown(markdown(words.recorded_sentence(case)))


def prognosis(
    study: Study, patient: Patient, time: float, times: list[float]
) -> tuple[Prognosis, str]:
    """And a key for this patient. The last one is kept in this tab, which no visitor shares."""
    whose = repr((study.id, patient.row, patient.values.to_numpy(object).tolist()))
    key = hashlib.sha256(whose.encode()).hexdigest()[:16]
    if st.session_state.get("patient.case", (None,))[0] != (key, time, times):
        case = prognosis_of(study, population(study.id, study), patient, time, times)
        st.session_state["patient.case"] = (key, time, times), case
    return st.session_state["patient.case"][1], key


def show_patient_page(study: Study) -> None:
    st.html(STYLE)
    times = Times(study, population(study.id, study).end)

    controls = st.container(horizontal=True, vertical_alignment="bottom")
    source = controls.segmented_control(
        "Who", [IN_COHORT, NEW, FILE], default=IN_COHORT, required=True
    )
    if source == FILE:
        show_patient_file(study, times)
        return
    if source == NEW:
        patient = new_patient_form(study)
    else:
        with controls:
            patient = pick_patient(study)
    labels = list(times.offered)
    at = controls.selectbox(
        "At",
        labels,
        labels.index(times.horizon),
        accept_new_options=True,
        help=times.hint,
        width=150,
    )
    if patient is None:
        wanted = "at least one value" if source == NEW else "an identifier that is in the cohort"
        st.info(f"Enter {wanted} to see the prediction.")
        return
    show_patient(study, patient, times, at)


def show_patient(study: Study, patient: Patient, times: Times, at: str) -> None:
    labels = list(times.offered)
    answer, over_time = st.container(), st.container()
    with over_time:
        st.subheader("Over time")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            scale = st.segmented_control("Curve", SCALES, default=SCALES[0], required=True)
            tabled = st.popover("Times in the table").multiselect(
                "Times",
                labels,
                labels,
                accept_new_options=True,
                help=times.hint,
                max_selections=MOST_TIMES,
            )
    try:
        time, table_times = times.read(at), sorted({times.read(label) for label in tabled})
        if time > study.model().longest_follow_up:
            raise InputError(f"There is {time_caveat(study, time)}. Choose an earlier time.")
    except InputError as error:
        with answer:
            show_error(error)
        return

    case, key = prognosis(study, patient, time, table_times)
    with answer:
        patient_sections.show_answer(case)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"{words.source_sentence(case)} For research use only.")
            st.download_button(
                "Printable summary",
                lambda: printout(case, table_times),
                "patient-summary.html",
                "text/html",
                on_click="ignore",
                icon=":material/print:",
            )
        if patient.row is not None:
            show_values(case)
    with over_time:
        patient_sections.show_curve(case, scale, table_times)
    patient_sections.show_reasons(case)
    patient_sections.show_what_if(case, scale, key)
    patient_sections.show_similar(case)

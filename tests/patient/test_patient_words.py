from dataclasses import replace

import numpy as np
import pytest

from consurv.documents.printout.summary import printout
from consurv.explain.reference import reference_of
from consurv.patient.prognosis import population_of, prognosis_of
from consurv.patient.records import cohort_patient
from consurv.plots.icons import icon_array
from consurv.plots.prognosis import curve_figure, waterfall_figure
from consurv.present import patient as words
from tests.explain.studies import HORIZON, clinical_study


def case_with(**endpoint):
    study = clinical_study()
    reading = study.cohort.reading
    cohort = replace(
        study.cohort, reading=replace(reading, endpoint=replace(reading.endpoint, **endpoint))
    )
    if endpoint.get("other_events"):
        cohort = replace(
            cohort, other_event=cohort.outcome.censored & (cohort.predictors["age"] > 65).values
        )
    study = replace(study, cohort=cohort)
    return prognosis_of(
        study, population_of(study, reference_of(study)), cohort_patient(study, 0), HORIZON
    )


def test_alive_is_said_only_of_death_from_any_cause():
    case = case_with()
    free = round(100 * (1 - clinical_study().held_out_risk()[0]))
    assert words.headline(case) == (
        f"Of 100 patients like this one, about {free} are expected to be alive at 5 years."
    )
    relapse = case_with(event_name="relapse", all_cause_death=False)
    assert words.headline(relapse).endswith("free of relapse at 5 years.")
    assert words.competing_sentence(relapse) is None


def test_other_events_qualify_the_sentence_the_icons_and_the_printout():
    case = case_with(event_name="cancer death", all_cause_death=False, other_events=("other",))
    assert words.headline(case).endswith("if no other event could occur.")
    assert "if no other event could occur" in words.icon_labels(case)[0]
    page = printout(case, [12.0]).decode().partition("<body>")[2]
    assert words.headline(case) in page and "Aalen-Johansen" in page
    assert "alive" not in page.casefold()


def test_the_users_words_stay_text_in_the_printout():
    page = printout(case_with(event_name="<i>relapse</i>", all_cause_death=False), []).decode()
    assert "<i>relapse" not in page and "&lt;i&gt;relapse" in page


def test_no_risk_is_called_certain():
    assert [words.percent(risk) for risk in (0.004, 0.28, 0.996)] == ["<1%", "28%", ">99%"]


def test_the_icons_count_a_hundred():
    picture = icon_array(72)
    assert picture.count("<circle") == 100 and picture.count('fill="white"') == 28


def test_a_shortened_waterfall_still_ends_at_the_risk():
    case = case_with()
    figure = waterfall_figure(case, most=3)
    bars = figure.data[1]
    assert figure.layout.yaxis.ticktext[-2] == "2 other predictors"
    assert bars.base[0] == pytest.approx(case.baseline)
    assert bars.base[-1] + bars.x[-1] == pytest.approx(case.risk, abs=1e-6)


def test_the_hazard_is_per_100_patient_years():
    case = case_with()
    steps = curve_figure(case, "Hazard").data[0]
    survival = np.exp(-np.sum(steps.y[:-1] / 100 * np.diff(steps.x)))
    assert survival == pytest.approx(1 - case.curve.risk(12 * steps.x[-1]), rel=1e-6)

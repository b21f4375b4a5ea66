import html
from dataclasses import replace

import numpy as np
import pytest

from consurv.cohort.records import Choices, Endpoint, Reading
from consurv.documents.printout.summary import printout
from consurv.patient.blanks import percent
from consurv.patient.prognosis import what_if
from consurv.patient.records import cohort_patient
from consurv.plots.icons import FILLS, icon_array
from consurv.plots.prognosis import curve_figure, waterfall_figure
from consurv.present import patient as words
from consurv.present.risk import of_100, wording_of
from tests.explain.studies import prognosis


def case_with(study, method="ConSurv", times=(), **endpoint):
    reading = study.cohort.reading
    reading = replace(reading, endpoint=replace(reading.endpoint, **endpoint))
    methods = {
        name: replace(one, model=replace(one.model, reading=reading))
        for name, one in study.methods.items()
    }
    study = replace(study, cohort=replace(study.cohort, reading=reading), methods=methods)
    return prognosis(study, cohort_patient(study, 0), times=times, method=method)


def paper(*arguments):
    return html.unescape(printout(*arguments).decode().partition("<body>")[2])


@pytest.mark.parametrize(
    ("event", "competing", "said"),
    [
        (
            "death from breast cancer",
            "death from other causes",
            "die of breast cancer, 31 of other causes, and 57 to be alive",
        ),
        ("relapse", "death", "have relapse, 31 to die first, and 57 to be free of both"),
        ("death", "transplant", "die, 31 to have transplant first, and 57 to be free of both"),
        ("{state}", "x", "have {state}, 31 to have x first, and 57 to be free of both"),
    ],
)
def test_the_sentence_names_all_three_outcomes(event, competing, said):
    endpoint = Endpoint(event, "years", "", competing_name=competing)
    wording = wording_of(Reading("", "", 0, Choices(), endpoint, ()))
    assert wording.headline(of_100(0.12, 0.31), "10 years") == (
        f"Of 100 patients like this one, about 12 are expected to {said} at 10 years."
    )


def test_alive_is_said_only_of_death_from_any_cause(trained_study):
    free = round(100 * (1 - trained_study.held_out_risk()[0]))
    assert words.headline(case_with(trained_study)) == (
        f"Of 100 patients like this one, about {free} are expected to be alive at 5 years."
    )
    relapse = case_with(trained_study, event_name="relapse", all_cause_death=False)
    assert words.headline(relapse).endswith("free of relapse at 5 years.")


def test_a_format_1_study_keeps_its_proviso_and_its_notice(trained_study):
    old = {"event_name": "cancer death", "all_cause_death": False, "other_events": ("other",)}
    case = case_with(trained_study, **old)
    assert words.headline(case).endswith("if no other event could occur.")
    assert "if no other event could occur" in words.icon_labels(case)["free"]
    page = paper(case, [12.0])
    assert page.index("are counted as censored") < page.index(words.headline(case))
    assert "alive" not in page.casefold()


def test_with_a_competing_event_every_part_speaks_of_real_risk(competing_study):
    case = case_with(competing_study)
    risk, other = (
        competing_study.held_out().curves.take([0]).risk(60)[0],
        case.curve.competing_risk(60),
    )
    assert words.counts(case, 60) == of_100(risk, other) and other > 0.01
    row = words.times_table(case, [60.0]).iloc[0]
    assert (row["Risk"], row["Competing risk"]) == (percent(risk), percent(other))
    *areas, _ = curve_figure(case).data
    np.testing.assert_allclose(sum(area.customdata for area in areas), 1, atol=1e-6)
    assert np.interp(5, areas[0].x, areas[0].y) == pytest.approx(risk, abs=1e-6)
    assert "if no other event" not in paper(case, [60.0])


def test_the_cohorts_risk_is_one_figure(trained_study):
    case = case_with(trained_study)
    tabled = words.times_table(case, [60.0])["Cohort's risk"][0]
    assert words.risk_sentence(case).endswith(f"the observed risk was {tabled}.")
    assert "ohort" not in "".join(waterfall_figure(case).layout.yaxis.ticktext)


@pytest.mark.parametrize("scale", ["Survival", "Risk", "Hazard"])
def test_the_printout_is_small_and_has_the_what_if_and_every_time(trained_study, scale):
    times = [5.0 * step for step in range(1, 12)] + [900.0]
    case = case_with(trained_study, times=times, entry="age")
    other = what_if(case, {"age": 130.0})
    page = paper(case, times, scale, other)
    assert len(page) < 100_000 and "nan" not in page
    assert words.what_if_sentence(case, other) in page and "age is 130" in page
    assert all(f"<td>{time}</td>" in page for time in words.times_table(case, times)["Time"])
    assert page.index("Times run from") < page.index(words.headline(case))


def test_a_cox_model_is_named_and_has_no_networks(trained_study):
    case = case_with(trained_study, "CoxPH")
    assert case.risk == pytest.approx(trained_study.held_out_risk(method="CoxPH")[0], abs=1e-6)
    page = paper(case, [12.0])
    assert "CoxPH model trained without them" in page and "etworks" not in page


def test_a_cox_model_that_won_is_named_with_what_it_won(trained_study):
    own = trained_study.comparison
    tie = replace(own.discrimination, finding="borderline")
    lost = replace(own.prediction_error, finding="worse", reference="Spline Cox")
    study = replace(
        trained_study, comparison=replace(own, discrimination=tie, prediction_error=lost)
    )
    assert "Spline Cox clearly had a smaller prediction error than" in words.cox_sentence(study)


def test_the_users_words_stay_text_in_the_printout(competing_study):
    page = printout(case_with(competing_study, event_name="<i>relapse</i>"), []).decode()
    assert "<i>relapse" not in page and page.count("&lt;i&gt;relapse") > 3


def test_no_risk_is_called_certain():
    assert [percent(risk) for risk in (0.004, 0.28, 0.996)] == ["<1%", "28%", ">99%"]


def test_the_icons_count_a_hundred():
    picture = icon_array(of_100(0.28, 0.1))
    assert [picture.count(f'fill="{fill}"') for fill in FILLS.values()] == [62, 10, 28]
    assert of_100(0.335, 0.665)["free"] == 0


def test_a_shortened_waterfall_still_ends_at_the_risk(trained_study):
    case = case_with(trained_study)
    figure = waterfall_figure(case, most=3)
    bars = figure.data[1]
    assert figure.layout.yaxis.ticktext[-2] == "2 other predictors"
    assert bars.base[0] == pytest.approx(case.baseline)
    assert bars.base[-1] + bars.x[-1] == pytest.approx(case.risk, abs=1e-6)


def test_the_hazard_is_per_100_patient_years(trained_study):
    case = case_with(trained_study)
    steps = curve_figure(case, "Hazard").data[0]
    survival = np.exp(-np.sum(steps.y[:-1] / 100 * np.diff(steps.x)))
    assert survival == pytest.approx(1 - case.curve.risk(12 * steps.x[-1]), rel=1e-6)

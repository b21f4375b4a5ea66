import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import consurv
from consurv.errors import InputError
from consurv.estimate import Z_95, Estimate
from consurv.plots.centres import centres_figure
from consurv.present.centres import describe_centres
from consurv.validation.pooling import SCALES, pool
from tests.simulate import as_cohort, clinical_cohort

METAFOR = json.loads((Path(__file__).parent / "pooling.json").read_text())


@pytest.mark.parametrize("case", METAFOR)
@pytest.mark.parametrize("key", SCALES)
def test_pooling_agrees_with_metafor(key, case):
    back, reaches = SCALES[key][1], Z_95 * np.sqrt(case["variances"])
    estimates = [
        Estimate(*back(value + np.array([0, -reach, reach])))
        for value, reach in zip(case["values"], reaches, strict=True)
    ]
    found = pool(key, [*estimates, Estimate(reason="too small")])
    mean, new = found.mean, found.new_centre
    assert found.tau2 == pytest.approx(case["tau2"], abs=1e-6)
    assert [mean.value, mean.low, mean.high] == pytest.approx(back(case["mean"]), abs=1e-5)
    if len(estimates) >= 5:
        assert [new.low, new.high] == pytest.approx(back(case["new_centre"]), abs=1e-5)
    else:
        assert "takes 5 centres" in new.reason


@pytest.fixture(scope="module")
def frame():
    """Centre E has three times the hazard, and the latest patients were followed briefly."""
    frame = clinical_cohort(1500, seed=3)
    frame["centre"] = ["tiny"] * 4 + [None] * 6 + list("ABCDE" * 298)
    frame.loc[frame["centre"] == "E", "months"] /= 3
    frame["year"] = np.random.default_rng(0).integers(2001, 2010, 1500)
    frame["diagnosed"] = pd.to_datetime(frame["year"].astype(str) + "-03-15")
    cut = (frame["year"] >= 2007) & (frame["months"] > 40)
    return frame.assign(months=frame["months"].mask(cut, 40), death=frame["death"].mask(cut, 0))


def left_out(study, frame, column, horizon=None, method="CoxPH", **choices):
    """Leaving out refits everything, so any study's settings serve for this cohort."""
    study = replace(study, cohort=as_cohort(frame, **choices))
    return consurv.leave_out(study, column, horizon, method=method, progress=False)


def test_each_centre_is_scored_by_a_model_that_saw_neither_it_nor_the_column(trained_study, frame):
    result = left_out(trained_study, frame, "centre", 36)
    groups = {group.name: group for group in result.groups}
    X, y = (
        frame[["age", "stage", "treated", "marker", "year"]],
        frame.rename(columns={"months": "time", "death": "event"})[["time", "event"]],
    )
    own = (frame["centre"] == "E").to_numpy()
    risk = consurv.CoxPH().fit(X[~own], y[~own]).incidence(X[own], np.array([36.0]))[:, 0, 0]
    expected = consurv.score(y[own].assign(risk=risk), "risk", 36).scores
    ratio = groups["E"].measures["observed_expected"]
    assert ratio.value == pytest.approx(expected.observed_expected.value, abs=1e-3)
    assert ratio.low > 1.3
    assert groups["tiny"].measures["slope"].reason == "too small to score"
    assert result.pooled["observed_expected"].centres == 5
    assert "blank for 6 patients" in result.notices[-1].text

    account, private = (describe_centres(result, private=hide) for hide in (False, True))
    assert "at a new centre, expect" in account.finding
    assert account.unscored == 'Too small to score: "tiny".'
    assert "tiny" not in private.table.to_string() + private.unscored
    assert len(centres_figure(account).layout.yaxis.ticktext) == 7


@pytest.mark.parametrize(("column", "name"), [("year", "2007"), ("diagnosed", "2007-03")])
def test_a_year_or_date_tests_the_latest_third_at_a_horizon_that_they_reach(
    trained_study, frame, column, name
):
    result = left_out(trained_study, frame, column)
    (latest,), late = result.groups, (frame["year"] >= 2007).sum()
    assert (latest.name, latest.patients, result.earlier) == (
        f"{column} from {name}",
        late,
        1500 - late,
    )
    assert result.horizon == 36
    assert latest.measures["harrell_c"].value > 0.65
    with pytest.raises(InputError, match="latest supported horizon is 40"):
        left_out(trained_study, frame, column, 60)


def test_relatives_at_other_centres_are_not_trained_on(trained_study, frame):
    family = frame.assign(family=np.arange(1500) // 2)
    result = left_out(trained_study, family, "year", group="family")
    late = family.groupby("family")["year"].transform("max") >= 2007
    assert result.earlier == (~late).sum()


def test_a_column_that_names_no_centres_is_refused(trained_study, model_file):
    for column, message in (("marker", "different values"), ("site", 'Choose from .*"stage"')):
        with pytest.raises(InputError, match=message):
            consurv.leave_out(trained_study, column)
    with pytest.raises(InputError, match="needs the study"):
        consurv.leave_out(model_file, "stage")

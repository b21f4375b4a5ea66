"""What each format stored opens whole, with the same predictions."""

import json
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import consurv
from consurv.study.store import load_study
from consurv.study.store.model_file import load_model
from consurv.study.store.schemas import FORMAT
from consurv.study.store.selections import load_selections
from consurv.validation.store import load_validations


@pytest.fixture(params=range(1, FORMAT))
def folder(request):
    return Path(__file__).parent / f"format-{request.param}"


@pytest.fixture
def expected(folder):
    return json.loads((folder / "expected.json").read_text())


def test_the_study_and_its_model_file_predict_as_they_did(folder, expected):
    study, new = load_study(folder / "study"), pd.read_csv(folder / "patients.csv")
    for name, survival in expected["survival"].items():
        found = study.model(name).curves(new, expected["times"]).event_free(expected["times"])
        assert_allclose(found, survival, atol=1e-5)
    curves = load_model(folder / "model.consurv").curves(new, expected["times"])
    exported = curves.event_free(expected["times"])
    assert_allclose(exported, expected["survival"]["ConSurv"], atol=1e-5)

    again = study.model().risk(study.cohort.predictors, study.horizon, study.fold)
    assert_allclose([study.held_out_risk(), again], [expected["held_out_risk"]] * 2, atol=1e-5)


def test_its_maps_selections_and_validations_come_back(folder, expected):
    path = folder / "study"
    study = load_study(path)
    assert {name: one.concordance.value for name, one in study.maps.items()} == expected["maps"]
    own = study.maps["ConSurv"]
    placed = study.model().embedding(study.cohort.predictors, own.frames, study.fold)
    assert_allclose(placed, own.embedding, atol=1e-4)
    (selection,), _ = load_selections(path, study)
    assert selection.rows(study).tolist() == expected["selected"]
    (validation,), _ = load_validations(path, study.id)
    assert validation.external["ConSurv"].auc.value == expected["external_auc"]
    assert validation.external["ConSurv"].auc.text(3)[:5] in consurv.report(study)

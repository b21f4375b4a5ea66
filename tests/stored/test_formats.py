"""What each format stored opens whole, with the same predictions."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import consurv
from consurv.inference.added_value_store import load_added_values
from consurv.study.extend import add_methods
from consurv.study.store import load_study, read_summary
from consurv.study.store.model_file import load_model
from consurv.study.store.schemas import FORMAT
from consurv.study.store.selections import load_selections
from consurv.validation.store import load_centres, load_recalibrations, load_validations
from tests.stored.schemas import stored_fields

pytestmark = pytest.mark.slow


@pytest.fixture(params=range(1, FORMAT + 1))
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


def test_more_can_be_added_to_it_and_it_can_be_saved_elsewhere(folder, expected, tmp_path):
    path = shutil.copytree(folder / "study", tmp_path / "study")
    add_methods(path, ["X-CAL"], lambda _: None)
    load_study(path).save(tmp_path / "again")
    study = load_study(tmp_path / "again")
    assert set(study.methods) == {*expected["survival"], "X-CAL"}
    assert study.trained_in_format == int(folder.name[-1])
    assert_allclose(study.held_out_risk(), expected["held_out_risk"], atol=1e-5)
    assert len(load_validations(study.folder, study.id)[0]) == 1


def test_what_format_2_added_comes_back():
    folder = Path(__file__).parent / "format-2"
    expected = json.loads((folder / "expected.json").read_text())
    model, new = load_model(folder / "recalibrated.consurv"), pd.read_csv(folder / "patients.csv")
    assert "Elsewhere" in model.recalibration.site
    assert_allclose(model.risk(new, 24), expected["recalibrated_risk"], atol=1e-5)
    study_id = read_summary(folder / "study").id
    for load in (load_recalibrations, load_centres, load_added_values):
        found, problems = load(folder / "study", study_id)
        assert (len(found), problems) == (1, [])


def test_no_stored_record_has_changed_without_a_new_format():
    pinned = json.loads((Path(__file__).parent / f"format-{FORMAT}/schemas.json").read_text())
    assert stored_fields() == pinned

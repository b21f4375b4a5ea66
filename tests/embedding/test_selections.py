"""Regions kept with a study, finding a patient, and the columns that may split a cohort."""

from types import SimpleNamespace

import numpy as np
import pytest

from consurv.cohort.columns import split_names
from consurv.curves import Curves
from consurv.embedding.finding import find_patients, places
from consurv.embedding.neighbours import NeighbourConcordance
from consurv.embedding.patient_map import PatientMap
from consurv.errors import InputError
from consurv.evaluation.predictions import Predictions
from consurv.present.regions import patients_table
from consurv.study.store import data_folder, selections
from consurv.study.store.selections import delete_selection, load_selections, save_selection
from tests.simulate import as_cohort, clinical_cohort

FIRST_TEN = ((-1.0, -1.0), (9.5, -1.0), (9.5, 1.0), (-1.0, 1.0))


@pytest.fixture
def study(tmp_path):
    """A hundred patients in a line, of whom the map shows every second one."""
    cohort = as_cohort(clinical_cohort(100).rename(columns={"marker": "risk"}))
    line, rows = np.column_stack([np.arange(100.0), np.zeros(100)]), np.arange(0, 100, 2)
    outcome, concordance = cohort.outcome.take(rows), NeighbourConcordance(0, 0, 0)
    drawn = PatientMap(line, np.empty(0), rows, line[rows], outcome, concordance)
    data_folder(tmp_path, "0" * 16).mkdir()
    return SimpleNamespace(
        id="0" * 16,
        cohort=cohort,
        maps={"ConSurv": drawn},
        fold=np.arange(100) % 5,
        horizon=1,
        held_out=lambda: Predictions(cohort.outcome, Curves.of_risk(np.arange(100) / 100, 1)),
    )


def test_a_selection_is_kept_under_any_name_until_it_is_deleted(tmp_path, study):
    saved = save_selection(tmp_path, study, " ../über  <b> ", FIRST_TEN)
    assert saved.name == "../über <b>"
    assert load_selections(tmp_path, study) == ([saved], [])
    delete_selection(tmp_path, study, saved.name)
    assert not list(data_folder(tmp_path, study.id).iterdir())


@pytest.mark.parametrize(
    ("name", "outline", "message"),
    [
        ("LEFT", FIRST_TEN, "is taken"),
        ("everyone else", FIRST_TEN, "is taken"),
        (" ", FIRST_TEN, "a name of 1 to 60"),
        ("x" * 61, FIRST_TEN, "a name of 1 to 60"),
        ("empty", ((0, 5), (1, 5), (1, 6)), "No patient"),
        ("one too many", FIRST_TEN, "Delete one first"),
    ],
)
def test_a_refusal_loses_nothing(tmp_path, study, monkeypatch, name, outline, message):
    monkeypatch.setattr(selections, "MOST_SELECTIONS", 1)
    saved = save_selection(tmp_path, study, "left", FIRST_TEN)
    with pytest.raises(InputError, match=message):
        save_selection(tmp_path, study, name, outline)
    assert load_selections(tmp_path, study) == ([saved], [])


def test_a_damaged_or_newer_file_is_named_and_the_rest_still_load(tmp_path, study):
    saved = save_selection(tmp_path, study, "left", FIRST_TEN)
    folder = data_folder(tmp_path, study.id)
    (folder / "selection-a.json").write_text("{")
    (folder / "selection-b.json").write_text('{"consurv_selection_format": 99}')
    kept, (damaged, newer) = load_selections(tmp_path, study)
    assert kept == [saved]
    assert "selection-a.json is damaged" in damaged
    assert "newer version" in newer


def test_patients_off_the_map_are_on_neither_side(study):
    members = selections.Selection("left", FIRST_TEN).split(study).members()
    assert np.flatnonzero(members["left"]).tolist() == [0, 2, 4, 6, 8]
    assert np.flatnonzero(members["Everyone else"]).tolist() == list(range(10, 100, 2))


def test_the_download_keeps_a_column_that_shares_a_name_with_a_result(study):
    table = patients_table(study, selections.Selection("", FIRST_TEN).rows(study))
    source = clinical_cohort(100).iloc[0:10:2]
    assert table["id"].tolist() == source["id"].tolist()
    assert table["risk"].tolist() == [0, 0.02, 0.04, 0.06, 0.08]
    assert table["umap_x"].tolist() == [0, 2, 4, 6, 8]
    np.testing.assert_array_equal(table["risk (in the file)"], source["marker"])


@pytest.mark.parametrize(
    ("text", "rows"), [("a1", [0]), (" A1 ", [1]), ("b1", [2]), ("B", [2, 3]), (".", []), ("", [])]
)
def test_a_whole_identifier_comes_before_a_part_of_one(text, rows):
    assert find_patients(np.array(["a1", "A1", "B1", "B12"], object), text).tolist() == rows


def test_a_patient_off_the_map_is_placed_among_their_neighbours(study):
    drawn, undrawn = places(study.maps["ConSurv"], np.array([50, 51]))
    assert drawn.tolist() == [50, 0]
    assert undrawn == pytest.approx([51, 0], abs=0.2)


def test_a_leaking_column_that_was_put_back_is_no_split():
    frame = clinical_cohort(300)
    frame["quarters"], frame["flag"] = frame["months"] / 3, 1 - frame["death"]
    frame["order"] = np.arange(300)
    cohort = as_cohort(frame, include=("quarters", "flag", "order", "age"), exclude=("treated",))
    assert {"quarters", "flag"} < set(cohort.predictors)
    assert cohort.reading.leaking == ("quarters", "flag")
    assert split_names(cohort) == ["age", "stage", "marker", "order", "treated"]

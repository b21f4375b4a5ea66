import errno
import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import consurv
from consurv.errors import InputError
from consurv.present.export import patient_table
from consurv.study import store
from consurv.study.extend import add_controls, add_methods
from consurv.study.records import RAW_MAP, SHUFFLED_MAP, Settings
from consurv.study.run import run_study
from consurv.study.store.folders import LOCK
from consurv.study.store.model_file import load_model, model_bytes
from consurv.study.store.packing import unpack
from tests.simulate import as_cohort, clinical_cohort


@pytest.fixture
def study(trained_study):
    return replace(trained_study, folder=None)


@pytest.fixture
def folder(study, tmp_path):
    store.save_study(study, tmp_path / "study")
    return tmp_path / "study"


def files(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file() and path.name != LOCK)


def test_a_study_comes_back_whole_from_data_files_that_only_its_owner_reads(study, folder):
    loaded = store.load_study(folder)
    pd.testing.assert_frame_equal(patient_table(loaded), patient_table(study))
    pd.testing.assert_frame_equal(loaded.cohort.predictors, study.cohort.predictors)
    assert (loaded.comparison, loaded.scores) == (study.comparison, study.scores)
    assert loaded.cohort.reading == study.cohort.reading
    for name in study.methods:
        np.testing.assert_array_equal(loaded.held_out_risk(7, name), study.held_out_risk(7, name))
    assert {path.suffix for path in files(folder)} == {".json", ".parquet", ".safetensors"}
    assert not any(path.stat().st_mode & 0o077 for path in (folder, *folder.rglob("*")))


def test_any_changed_or_missing_part_is_reported(folder):
    for path in files(folder):
        whole = path.read_bytes()
        middle = len(whole) // 2
        path.write_bytes(whole[:middle] + bytes([whole[middle] ^ 0xFF]) + whole[middle + 1 :])
        with pytest.raises(InputError, match="damaged"):
            store.load_study(folder)
        path.unlink()
        with pytest.raises(InputError, match=r"damaged|not a study"):
            store.load_study(folder)
        path.write_bytes(whole)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"consurv_study_format": 99}, "newer version"), ({"id": "../elsewhere"}, "damaged")],
)
def test_a_newer_or_misleading_manifest_is_refused(folder, change, message):
    path = folder / "study.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        store.load_study(folder)


def test_saving_replaces_a_study_and_keeps_the_users_own_files(study, folder):
    (folder / "notes.txt").write_text("mine")
    store.save_study(replace(study, id="f" * 16), folder)
    assert {path.name for path in folder.iterdir()} - {LOCK} == {
        "study.json",
        "notes.txt",
        f"data-{'f' * 16}",
    }


def test_saving_never_replaces_what_is_not_a_study(study, tmp_path):
    (tmp_path / "study.json").write_text("{}")
    for path in (tmp_path, tmp_path / "study.json"):
        with pytest.raises(InputError, match="not a study"):
            store.save_study(study, path)
    assert files(tmp_path) == [tmp_path / "study.json"]


def test_a_disk_that_fills_at_any_write_leaves_the_old_study_and_nothing_else(
    study, folder, monkeypatch
):
    before = files(folder)
    for room in range(len(before)):
        for target in (folder, folder.with_name("new")):
            writes = iter(range(room))

            def fsync(_, writes=writes):
                if next(writes, None) is None:
                    raise OSError(errno.ENOSPC, "No space left on device")

            with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
                patch.setattr(os, "fsync", fsync)
                store.save_study(replace(study, id="f" * 16), target)
            assert files(folder.parent) == before
    assert store.load_study(folder).id == study.id


def test_one_whole_study_survives_writers_that_meet(study, folder):
    def save_and_load(number):
        store.save_study(replace(study, id=f"{number:016x}"), folder)
        return store.load_study(folder).id

    with ThreadPoolExecutor(4) as pool:
        assert len(list(pool.map(save_and_load, range(8)))) == 8
    assert list(folder.glob("data-*")) == [folder / f"data-{store.load_study(folder).id}"]


@pytest.mark.parametrize("replacing", [False, True])
def test_the_next_save_clears_what_a_killed_one_left(study, folder, replacing):
    if not replacing:
        (folder / "study.json").unlink()
    for draft in (folder / f"data-{'a' * 16}", folder.with_name(".study.x1y2z3_4.partial")):
        draft.mkdir()
        (draft / "patients.parquet").write_text("rows")
    (folder / ".study.json.x1y2z3_4.partial").write_text("half")
    store.save_study(replace(study, id="f" * 16), folder)
    places = {path.parent for path in files(folder.parent)}
    assert places == {folder, folder / f"data-{'f' * 16}"}
    assert not list(folder.parent.rglob("*.partial"))


def test_the_working_folder_takes_a_study_without_being_replaced(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lost+found").mkdir()
    inode = tmp_path.stat().st_ino
    study.save(".")
    assert (store.load_study(".").id, tmp_path.stat().st_ino) == (study.id, inode)


def test_a_place_that_cannot_be_written_is_refused(tmp_path):
    (tmp_path / "file").write_text("")
    with pytest.raises(InputError, match="cannot be saved"):
        store.check_destination(tmp_path / "file" / "new" / "study")


def test_what_was_kept_with_a_study_goes_with_it_and_survives_saving_again(folder, tmp_path):
    loaded = store.load_study(folder)
    (store.data_folder(folder, loaded.id) / "selection-1.json").write_text("{}")
    for target in (folder, tmp_path / "copy"):
        loaded.save(target)
        assert (store.data_folder(target, loaded.id) / "selection-1.json").exists()


def test_methods_and_controls_are_added_without_changing_what_was_there(study, folder):
    revision = store.revision(folder)
    add_methods(folder, ["NLL", "DeepSurv"], lambda _: None)
    add_controls(folder, lambda _: None)
    loaded = store.load_study(folder)
    assert store.revision(folder) != revision
    assert set(loaded.maps) == {"ConSurv", "NLL", SHUFFLED_MAP, RAW_MAP}
    assert [scores.name for scores in loaded.comparison.methods][-2:] == ["NLL", "DeepSurv"]
    assert loaded.comparison.method("ConSurv") == study.comparison.method("ConSurv")
    assert loaded.maps[SHUFFLED_MAP].concordance.value < 0.57


def test_a_model_file_predicts_alike_and_names_no_patient(study, tmp_path):
    path = tmp_path / "model.consurv"
    path.write_bytes(model_bytes(study.model()))
    new = as_cohort(clinical_cohort(50, seed=1)).predictors
    np.testing.assert_array_equal(
        load_model(path).incidence(new, [12, 60]), study.model().incidence(new, [12, 60])
    )
    assert b"P0-" not in path.read_bytes()
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        load_model(path)


@pytest.mark.slow
def test_a_model_file_holds_no_patients_own_value_and_no_rare_level(tmp_path, capsys):
    frame = clinical_cohort(80)
    frame["marker"] = np.random.default_rng(3).lognormal(3, 1, 80).round(5)
    frame["months"] += np.random.default_rng(4).random(80).round(5)
    frame.loc[:2, "stage"] = "seldom"
    study = run_study(as_cohort(frame), Settings(repeats=1), with_map=False)
    common, rare = (
        study.cohort.predictors[frame["stage"].eq("seldom") == is_rare] for is_rare in (0, 1)
    )
    for method in study.methods:
        consurv.export_model(study, tmp_path / "model", method)
        assert '1 level of "stage"' in capsys.readouterr().err
        header, arrays = unpack((tmp_path / "model").read_bytes())
        assert b"seldom" not in header
        stored = [*map(float, re.findall(rb"\d+\.\d+", header))]
        stored = np.concatenate([stored, *(a.ravel() for a in arrays.values() if a.dtype == float)])
        assert not np.isin(frame[["marker", "months"]], stored.round(7)).any()

        exported, own = consurv.load(tmp_path / "model"), study.model(method)
        np.testing.assert_allclose(exported.risk(common, 24), own.risk(common, 24), atol=1e-6)
        unseen = own.risk(rare.assign(stage="never seen"), 24)
        np.testing.assert_allclose(exported.risk(rare, 24), unseen, atol=1e-6)


@pytest.mark.slow
def test_a_study_of_very_many_columns_comes_back(tmp_path):
    genes = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 250))).add_prefix("gene")
    study = run_study(as_cohort(clinical_cohort(100).join(genes)), Settings(repeats=1))
    store.save_study(study, tmp_path / "wide")
    moved = shutil.move(tmp_path / "wide", tmp_path / "moved")
    np.testing.assert_array_equal(store.load_study(moved).held_out_risk(7), study.held_out_risk(7))

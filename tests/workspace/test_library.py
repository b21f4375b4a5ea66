import errno
import os
from types import SimpleNamespace

import pytest

from consurv.cohort.build import build_cohort
from consurv.cohort.records import Choices
from consurv.cohort.table import read_table
from consurv.errors import InputError
from consurv.study import store
from consurv_dashboard.workspace import library
from tests.simulate import clinical_cohort


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CONSURV_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="module")
def cohort():
    table = read_table(clinical_cohort(60).to_csv(index=False).encode(), "trial.csv")
    return build_cohort(table, Choices(time="months", event="death", id="id"))


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    """A folder laid out like a study, which is all that the library looks at."""
    monkeypatch.setattr(store, "read_summary", lambda folder: SimpleNamespace(id="first"))
    folder = tmp_path / "mine"
    store.data_folder(folder, "0" * 16).mkdir(parents=True)
    (folder / "study.json").touch()
    (folder / ".study.lock").touch()
    return folder


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_an_entry_keeps_its_cohort_for_its_owner_alone(cohort, home):
    entry = library.add(cohort, "trial", "someone")
    assert library.entries() == [entry] and not entry.finished
    assert store.load_cohort(entry.input_folder).predictors.equals(cohort.predictors)
    assert all(path.stat().st_mode & 0o077 == 0 for path in (home, *home.rglob("*")))


def test_entries_are_found_by_id_name_and_link(cohort):
    first, second = library.add(cohort, "trial"), library.add(cohort, "trial")
    assert library.find(first.id) == library.find("trial") == library.with_link(first.link) == first
    assert library.find("trial (2)") == second
    library.rename(second, "trial")
    with pytest.raises(InputError, match=f"{second.id}, {first.id}"):
        library.find("trial")
    with pytest.raises(InputError, match="consurv list"):
        library.find("nothing")
    assert library.with_link(first.id) is library.with_link("é") is library.get("..") is None


def test_a_name_reveals_no_other_visitors_study_and_is_never_a_path(cohort, home):
    library.add(cohort, "trial", "one")
    entry = library.add(cohort, "trial", "another")
    assert entry.name == "trial"
    assert library.rename(entry, "../../x\x1b\n y").name == "../../x y"
    assert {path.name for path in home.parent.iterdir()} == {"home"}
    with pytest.raises(InputError, match="needs a name"):
        library.rename(entry, " ")


def test_a_replaced_link_stays_replaced(cohort):
    entry = library.add(cohort, "trial")
    library.new_link(entry)
    library.rename(entry, "renamed in a stale tab")
    assert library.with_link(entry.link) is None


def test_a_damaged_label_hides_neither_its_study_nor_the_others(cohort):
    damaged, whole = library.add(cohort, "a", "someone"), library.add(cohort, "b")
    (damaged.folder / "entry.json").write_text('{"name": 3')
    assert [entry.id for entry in library.entries()] == [whole.id, damaged.id]
    assert library.with_link("") is None
    assert library.rename(library.get(damaged.id), "found").name == "found"


def test_deleting_leaves_no_file(cohort, home):
    library.remove(library.add(cohort, "trial"))
    assert library.entries() == files(home) == []


def test_a_full_disk_leaves_no_half_of_an_entry(cohort, home, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        library.add(cohort, "trial")
    assert library.entries() == files(home) == []


def test_what_a_crash_left_is_swept(cohort, home):
    kept, deleted, draft = (library.add(cohort, name) for name in "abc")
    deleted.folder.rename(deleted.folder.with_name(".x.deleted"))
    os.utime(draft.folder.rename(draft.folder.with_name(".x.y.partial")), (0, 0))
    library.sweep()
    assert list((home / "studies").iterdir()) == [kept.folder]


def test_a_users_folder_is_listed_once_and_kept_unless_asked(own_folder):
    entry = library.register(own_folder)
    assert library.find(str(own_folder)) == entry and library.entries() == [entry]
    library.remove(entry)
    assert (own_folder / "study.json").exists()
    library.remove(library.register(own_folder), with_folder=True)
    assert not own_folder.exists()


def test_training_over_a_folder_ends_its_old_link(own_folder, monkeypatch):
    old = library.register(own_folder)
    monkeypatch.setattr(store, "read_summary", lambda folder: SimpleNamespace(id="second"))
    assert library.register(own_folder).id == old.id
    assert library.with_link(old.link) is None


def test_a_folder_at_hand_comes_before_a_study_of_that_name(own_folder, cohort, monkeypatch):
    library.add(cohort, own_folder.name)
    monkeypatch.chdir(own_folder.parent)
    assert library.find(own_folder.name).study_folder == own_folder


def test_deleting_spares_the_users_other_files(own_folder):
    (own_folder / "notes.txt").write_text("mine")
    library.remove(library.register(own_folder), with_folder=True)
    assert list(own_folder.iterdir()) == [own_folder / "notes.txt"]


def test_a_folder_that_is_no_study_is_refused(tmp_path):
    with pytest.raises(InputError, match="is not a study"):
        library.find(str(tmp_path))
